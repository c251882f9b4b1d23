#include "support/live_query.hpp"

namespace setsuna {
namespace {

std::string refusal(const std::string& text) {
  return error_of([&] { LiveQuery("HOST IDLE", text); });
}

TEST(Refusal, PointsAtBadSyntax) {
  EXPECT_EQ(refusal("select *\nfrom pipe wher idle > 1"),
            "-query: syntax error: expected the end of the query, found \"idle\"\n"
            "  from pipe wher idle > 1\n"
            "                 ^");
  for (const char* text : {"", "select", "select 'a", "select (1", "select 1 from", "select ?",
                           "select ago(10s)", "select 1 +"}) {
    EXPECT_THAT(refusal(text), HasSubstr("^")) << text;
  }
}

TEST(Refusal, NamesTheNearestColumn) {
  for (const char* text : {"select avg(idel) from pipe", "select \"idel\" from pipe",
                           "select :idel", "select p.idel from pipe p",
                           "select count(*) from pipe order by idel", "select newest(pipe.idel)"}) {
    EXPECT_THAT(refusal(text),
                AllOf(HasSubstr("stream pipe has no column idel"), HasSubstr("did you mean IDLE?")))
        << text;
  }
  EXPECT_THAT(refusal("select * from (select avg(idle) average from pipe) where avrage > 1"),
              HasSubstr("did you mean average?"));
  EXPECT_THAT(refusal("select * from pile"), HasSubstr("did you mean pipe?"));
}

TEST(Refusal, CoversAllButReading) {
  for (const char* text : {"delete from pipe", "attach 'x' as x", "pragma table_info(pipe)",
                           "select 1; drop table pipe", "with t as (select 1) delete from pipe",
                           "select * from pragma_table_info('pipe')", "select * from sqlite_master",
                           "select load_extension('x')", "select fts3_tokenizer('x')"}) {
    EXPECT_NE(refusal(text), "no error") << text;
  }
}

TEST(Refusal, ComesAtOnceForABadConstant) {
  EXPECT_THAT(refusal("select 1 from pipe where C_TIME > ago('10x')"), HasSubstr("not a duration"));
  EXPECT_THAT(refusal("select dateadd(fortnight, 1, C_TIME) from pipe"),
              HasSubstr("not a unit of time"));
  EXPECT_THAT(refusal("select 1 from pipe where host regexp '('"),
              HasSubstr("bad regular expression"));
  EXPECT_THAT(refusal("select percentile(idle, 101) from pipe"), HasSubstr("from 0 to 100"));
  EXPECT_THAT(refusal("select nope(idle) from pipe"), HasSubstr("no such function: nope"));
}

TEST(Refusal, ComesQuicklyForDeepNesting) {
  std::string members = "select host from pipe";
  for (int i = 0; i < 30; ++i)
    members = fmt::format("select host from pipe where host in ({})", members);
  for (const std::string& text :
       {"select " + std::string(50'000, '('), "select " + join(Texts(5000, "1"), "+"), members}) {
    EXPECT_THAT(refusal(text), HasSubstr("nested too deeply"));
  }
}

TEST(Failure, OfOneRunLeavesTheNextAlone) {
  LiveQuery query("N",
                  "with recursive t(i) as (select 1 union all select i + 1 from t where i != :n) "
                  "select max(i) from t",
                  {.timeout = 20ms});
  EXPECT_THAT(query.send({{0s, "0"}, {0s, "3"}}), ElementsAre(HasSubstr("deadline of 20ms"), "3"));
}

TEST(Failure, OnARowLastsWhileTheRowIsRead) {
  for (const auto evaluation : {sql::Evaluation::maintained, sql::Evaluation::plain}) {
    LiveQuery query("J", "select sum(j ->> 'a') from pipe", {2s, evaluation});
    EXPECT_THAT(query.send({{0s, R"({"a":1})"}, {1s, "{"}, {2s, R"({"a":2})"}, {3s, R"({"a":3})"}}),
                ElementsAre("1", "failed: malformed JSON", "failed: malformed JSON", "5"));
  }
}

}  // namespace
}  // namespace setsuna
