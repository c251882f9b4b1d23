#include "support/daemon.hpp"

namespace setsuna {
namespace {

TEST(Router, AppliesBlocksInOrderUntilAMatchFits) {
  Daemon daemon(mark("one", "a.**") + " | <match a.b> | type null | </match>" + mark("two") +
                print_all() + mark("three"));
  EXPECT_EQ(daemon.send("a.b", "{'n':1}"), "");
  EXPECT_EQ(daemon.send("a.c", "{'n':1}"), "{'n':1,'one':'x','two':'x'}");
  EXPECT_EQ(daemon.send("b", "{'n':1}"), "{'n':1,'two':'x'}");
}

TEST(Router, GoesOnOutsideWithWhatNothingInsideTakes) {
  Daemon daemon("<match a.**>" + mark("in") + " | <match a.b> | type stdout | </match> | </match>" +
                    mark("out") + print_all(),
                mark("own"));
  EXPECT_EQ(daemon.send("a.b", "{'n':1}"), "{'n':1,'own':'x','in':'x'}");
  EXPECT_EQ(daemon.send("a.c", "{'n':1}"), "{'n':1,'own':'x','in':'x','out':'x'}");
}

TEST(Router, SendsToALabelForGood) {
  const std::string label =
      " | <label @L>" + mark("label") + " | <match a> | type stdout | </match> | </label>";
  Daemon by_match("<match a b> | @label @L | </match>" + print_all() + label);
  EXPECT_EQ(by_match.send("a", "{'n':1}"), "{'n':1,'label':'x'}");
  EXPECT_EQ(by_match.send("b", "{'n':1}"), "");
  EXPECT_EQ(Daemon(mark("top") + label, "@label @L" + mark("own")).send("a", "{'n':1}"),
            "{'n':1,'own':'x','label':'x'}");
}

TEST(Router, GivesACopyToTheBlocksInside) {
  Daemon daemon("<filter> | type copy" + mark("copy") +
                " | <match a> | type stdout | </match> | </filter>" + print_all());
  EXPECT_EQ(daemon.send("a", "{'n':1}"), "{'n':1,'copy':'x'} {'n':1}");
  EXPECT_EQ(daemon.send("b", "{'n':1}"), "{'n':1}");
}

TEST(Router, CutsALoopOfLabels) {
  const std::string show = " | <filter> | type copy" + print_all() + " | </filter>";
  const std::string again = " | <match> | @label @ROOT | </match>";
  EXPECT_EQ(Daemon(show + again).send("a", "{'n':1}"), "{'n':1} {'n':1}");
  Daemon growing("<filter> | type retag | add_prefix x | </filter>" + show + again);
  EXPECT_EQ(split(growing.send("a", "{'n':1}"), " ").size(), 16);
}

std::string stream(const std::string& name, const std::string& from, const std::string& rule) {
  return fmt::format(" | <stream {0}> | from {1} | <rule {0}> | {2} | </rule> | </stream>", name,
                     from, rule);
}

std::string print_events() {
  return " | <match alert.**> | <filter> | type remove | key time stream key suppressed record "
         "rows | </filter>" +
         print_all() + " | </match>";
}

TEST(Router, TakesEventsAsRecords) {
  Daemon daemon(stream("s", "**", "trigger n > 1 | per n | query select 7 as v") + print_all());
  EXPECT_EQ(
      daemon.send("a", "{'n':1} {'n':2}"),
      "{'n':1} {'n':2} {'rule':'s','state':'match','time':'2027-01-02 09:13:20.696','stream':'s',"
      "'key':'2','suppressed':0,'record':{'n':2},'rows':[{'v':7}]}");
}

TEST(Router, KeepsEventsOnlyWhereTheyAreNamedAndNeverWhereTheyWereMade) {
  Daemon daemon(stream("a", "in alert.a", "") + stream("all", "**", "trigger rule = a") +
                stream("b", "alert.*", "trigger record.n = 1") + print_events());
  EXPECT_EQ(daemon.send("in", "{'n':1}"),
            "{'rule':'a','state':'match'} {'rule':'b','state':'match'}");
}

TEST(Router, CutsALoopOfEvents) {
  Daemon daemon(stream("a", "in alert.b", "") + stream("b", "alert.a", "") + print_events());
  EXPECT_EQ(daemon.send("in", "{'n':1}"),
            "{'rule':'a','state':'match'} {'rule':'b','state':'match'}");
}

TEST(Streams, AreReadByEachOthersRulesAndWakeInOrder) {
  Daemon daemon(
      stream("web", "web", "query select 1 from bad where ip = :ip") +
      " | <stream bad> | from bad | atime 5s | <rule late> | absent 8s | </rule> | </stream>" +
      stream("idle", "none", "absent 6s") + print_events());
  EXPECT_EQ(daemon.send("bad", "{'ip':'a'}"), "");
  EXPECT_EQ(daemon.send("web", "{'ip':'b'} {'ip':'a'}"), "{'rule':'web','state':'match'}");
  EXPECT_EQ(daemon.wait(9s), "{'rule':'idle','state':'firing'} {'rule':'late','state':'firing'}");
  EXPECT_EQ(daemon.send("web", "{'ip':'a'}"), "");
}

TEST(Streams, GoOnWhenARuleDoesNotFit) {
  Daemon daemon(
      "<stream s> | <rule bad> | query select 1 from s a, s b where n > 0 | </rule> | <rule good> "
      "| </rule> | </stream>" +
      print_events());
  EXPECT_EQ(daemon.send("a", "{'n':1}"), "{'rule':'good','state':'match'}");
}

}  // namespace
}  // namespace setsuna
