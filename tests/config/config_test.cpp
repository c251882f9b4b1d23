#include <cstdlib>

#include "support/daemon.hpp"

namespace setsuna {
namespace {

std::string value_of(const std::string& written) {
  const std::string printed =
      Daemon("<filter> | type set | key v | value " + written + " | </filter>" + print_all())
          .send("a", "{'v':0}");
  return printed.substr(6, printed.size() - 8);
}

std::string mistakes_in(const std::string& blocks) {
  return error_of([&] { Daemon{blocks}; });
}

TEST(Syntax, ReadsValues) {
  setenv("SETSUNA_TEST", "a # b", 1);
  const std::vector<std::pair<std::string, std::string>> cases{
      {" two  words  # comment", "two  words"},
      {"a#b", "a#b"},
      {"x = 'a # b' # comment", "x = 'a # b'"},
      {"it's # comment", "it's"},
      {R"(" a\t\"\d#" # comment)", R"( a\t\'\\d#)"},
      {R"('\n${X}')", R"(\\n${X})"},
      {"\"one\n  </two>\"", R"(one\n  </two>)"},
      {"one \\\n   two", "one two"},
      {R"("my column" > 5)", R"(\'my column\' > 5)"},
      {"{\"a\": \"}\",\n \"b\": 1}", R"({\'a\': \'}\',\n \'b\': 1})"},
      {"''", ""},
      {"<${SETSUNA_TEST}> ${SETSUNA_NONE:-x y} $HOME", "<a # b> x y $HOME"}};
  for (const auto& [written, value] : cases) EXPECT_EQ(value_of(written), value) << written;
}

TEST(Syntax, IgnoresCaseAndLineEnds) {
  EXPECT_EQ(Daemon("<Filter  a> # why\r\n\t@Type\tSET\r\n\r\n  KEY k\r\n Value v\r\n</FILTER >" +
                   print_all())
                .send("a", "{'n':1}"),
            "{'n':1,'k':'v'}");
}

TEST(Syntax, IncludesFilesWhosePathsAreTheirOwn) {
  write_file("parts/b.conf", mark("b"));
  write_file("parts/a.conf", "<filter> | type enrich | @include more/keys | </filter>");
  write_file("parts/more/keys", "path t.csv");
  write_file("parts/more/t.csv", "n,a | 1,x");
  EXPECT_EQ(Daemon("@include parts/*.conf | @include none/*" + print_all()).send("t", "{'n':1}"),
            "{'n':1,'a':'x','b':'x'}");
}

TEST(Check, NamesTheLineAndTheNearestWord) {
  write_file("small.csv", "host,team | a,b");
  const std::vector<std::array<std::string, 3>> cases{
      {"masterprot 1", ":2: ", "did you mean masterport?"},
      {"<fiter> | type copy | </filter>", ":4: </filter> does not close the <fiter>",
       "did you mean filter?"},
      {"<match> | <filter> | type include_tag | </match>", ":3: ", "has no </filter>"},
      {"</match>", ":2: ", "nothing to close"},
      {"<match a | type null | </match>", ":2: ", "ends with >"},
      {"<match> | type stdot | </match>", ":2: ", "did you mean stdout?"},
      {"<match> | tpye null | </match>", ":2: ", "did you mean type?"},
      {"<match> | type null | path x | </match>", ":4: ", "has no key path"},
      {"<match a.{b> | type null | </match>", ":2: ", "not closed"},
      {"<match> | @label @EROR | </match> | <label @ERROR> | </label>",
       ":2: ", "did you mean @ERROR?"},
      {"<filter> | type set | key a | key b | value c | </filter>", ":5: ", "given twice"},
      {"<filter> | type where | condition a > | </filter>", ":4: ", "expected"},
      {"<filter> | type where | condition count(*) > 1 | </filter>", ":4: ", "no aggregate"},
      {"<filter> | type enrich | path none.csv | </filter>", ":2: ", "cannot read"},
      {"<filter> | type enrich | path small.csv | key hots | </filter>",
       ":2: ", "did you mean host?"},
      {"<filter> | type enrich | path small.csv | criteria {} | </filter>", ":5: ", "expected {"},
      {"<source> | type forward | prot 1 | </source>", ":4: ", "did you mean port?"},
      {"<source> | type http | port 99999 | </source>", ":4: ", "0 to 65535"},
      {"<source> | type tail | </source>", ":2: ", "needs the key path"},
      {"<source> | type exec | command no-such-program | </source>", ":2: ", "not found"},
      {"<source> | type exec | command df > x | </source>", ":2: ", "without a shell"},
      {"<source> | type tcp | format jsno | </source>", ":2: ", "did you mean json?"},
      {"<source> | type http | cert_path a | private_key_path a | </source>",
       ":2: ", "No such file"},
      {"<source> | type udp | port 9 | </source> | <source> | type forward | port 9 | </source>",
       ":6: ", "UDP port 9"},
      {"<stream s> | trigger a > 1 | </stream>", ":3: ", "belongs in a <rule>"},
      {"<stream s> | </stream> | <stream S> | </stream>", ":4: ", "already"},
      {"<stream s> | <rule> | cooldwon 1 | </rule> | </stream>", ":4: ", "did you mean cooldown?"},
      {"<stream s> | <rule> | trigger a | </rule> | </stream>", ":4: ", "COLUMN OP VALUE"},
      {"<stream s> | <rule> | query select 1 from t | </rule> | </stream>", ":3: ", "no stream t"},
      {"<stream s> | atime 1s | <rule> | query select 1 from s where C_TIME > ago(9) | </rule> | "
       "</stream>",
       ":2: ", "looks back"},
      {"errorlog ${SETSUNA_NONE}", ":2: ", "SETSUNA_NONE is not set"},
      {"errorlog \"open", ":2: ", "never closed"},
      {"@include test.conf", ":2: ", "includes itself"},
      {"@include none.conf", ":2: ", "cannot read"}};
  for (const auto& [blocks, place, words] : cases)
    EXPECT_THAT(mistakes_in(blocks), AllOf(HasSubstr("test.conf" + place), HasSubstr(words)))
        << blocks;
}

TEST(Check, FindsAllTheMistakesInOrder) {
  const std::string all = mistakes_in(
      "<stream s> | atime soon | <rule> | trigger a | query selec 1 | </rule> | </stream> | "
      "<match> | type nul | </match> | x 1");
  EXPECT_THAT(all, testing::ContainsRegex("conf:3: .*conf:4: .*conf:5: .*conf:9: .*conf:12: "));
}

TEST(Check, ReportsWhatNothingCanReach) {
  const auto match = [](const std::string& pattern) {
    return " | <match " + pattern + "> | type null | </match>";
  };
  for (const std::string& blocks :
       {match("**") + match("a"), match("a.**") + match("a.*.b"),
        match("a") + match("b") + mark("m", "{a,b}"), match("") + match("/a/"),
        "<match a.**>" + match("b.*") + " | </match>",
        "<match a.**>" + match("") + " | </match> | <stream s> | from a.b | </stream>",
        "<label @L>" + match("") + " | </label>"})
    EXPECT_THAT(Daemon(blocks).warnings, ElementsAre(HasSubstr("no record can reach"))) << blocks;
  EXPECT_EQ(Daemon(match("a"), match("")).warnings.size(), 1);

  for (const std::string& blocks :
       {match("a.*") + match("a.**"), match("a") + match("a b"), match("*.*") + match("a.**"),
        "<match a.**>" + match("**.z") + " | </match>" + match("a.**"),
        match("a") + " | <filter> | type retag | tag a | </filter>" + match("a"),
        "<filter> | type copy" + match("") + " | </filter>" + match(""),
        "<label @ERROR>" + match("") + " | </label>"})
    EXPECT_THAT(Daemon(blocks).warnings, IsEmpty()) << blocks;
}

}  // namespace
}  // namespace setsuna
