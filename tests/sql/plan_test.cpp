#include "setsuna/base/duration.hpp"
#include "support/live_query.hpp"

namespace setsuna {
namespace {

constexpr LiveQuery::Settings as_rule{.demand = sql::Demand::first_rows};

std::vector<Arrival> some_records(int count) {
  std::vector<Arrival> records;
  records.reserve(static_cast<size_t>(count));
  for (int i = 0; i < count; ++i)
    records.push_back({i * 10ms, fmt::format("h{} {}", i % 3, i * 7 % 100)});
  return records;
}

TEST(Plan, ReadsNoRowsForTheUsualAggregates) {
  const Texts sources{
      "pipe",
      "pipe where k = 'h1'",
      "pipe where C_TIME > ago('1s') and v * 2 > 50",
      "pipe where C_TIME between datetime('now', '-2 seconds') and DATEADD(SECOND, -1, now())",
      "pipe where datediff(second, C_TIME, now()) < 2 and 1 > now() - C_TIME",
      "(select v from pipe where v > 3 order by PKEYIDX desc limit 50 offset 1)",
      "pipe where PKEYIDX > :PKEYIDX - 50",
      "pipe where PKEYIDX > (select max(PKEYIDX) from pipe) - 50",
      "(select v from pipe order by PKEYIDX desc limit 50)",
      "(select to_number(v) as v from pipe where k like 'h%' order by C_TIME desc limit 50) t",
      "(select * from pipe order by k desc limit 5) where v > 3",
      "recent"};
  for (const std::string& source : sources) {
    LiveQuery query(
        "K V",
        "with recent as (select * from pipe order by PKEYIDX desc limit 9) "
        "select count(*), sum(v), avg(v + 1), min(v), max(to_number(v)), stddev(v) from " +
            source);
    query.send(some_records(300));
    EXPECT_EQ(query.query().cost(), sql::Cost::constant) << query.query().explain();
    EXPECT_EQ(query.rows_visited(), 0) << source;
  }
}

TEST(Plan, ReadsOnlyTheRowsThatAreWanted) {
  for (const char* text :
       {"select * from pipe where v > 1000", "select v from pipe order by v desc limit 2",
        "select * from pipe order by C_TIME desc limit 2",
        "select (select v from pipe where k = 'h0' order by PKEYIDX desc)",
        "select v from pipe where PKEYIDX = :PKEYIDX - 1",
        "select group_concat(v) from (select v from pipe order by k limit 2)"}) {
    LiveQuery query("K V", text, as_rule);
    query.send(some_records(300));
    EXPECT_EQ(query.query().cost(), sql::Cost::constant) << query.query().explain();
    EXPECT_LE(query.rows_visited(), 2 * 300) << text;
  }
}

TEST(Plan, ReadsNoRowsForTheTotalsOfAKey) {
  for (const char* text :
       {"select count(*) from pipe where k = :k and C_TIME > ago('1s') and v > 5",
        "select k, avg(v) from pipe where :k = k and PKEYIDX < :PKEYIDX having count(*) > 3",
        "select max(v) from pipe where upper(k) = upper(:k) and v = :v",
        "select count(distinct v), first(v), last(v), rate(v), slope(v) from pipe where k = :k",
        "select count(*) filter (where k = :k and v > 50) / count(*) from pipe",
        "select 1 where exists (select 1 from pipe where k = :k and v > 98)",
        "select 1 where :v not in (select v from pipe where PKEYIDX < :PKEYIDX)",
        "select avg(v) from pipe where :v > 5 and (k, v) = (:k, :v) and PKEYIDX <> :PKEYIDX",
        "with seen as (select k from pipe where v > 5) select 1 where :k in (select k from seen)",
        "select 1 where :v > 2 * (select avg(v) from pipe where k = :k)"}) {
    LiveQuery query("K V", text, as_rule);
    query.send(some_records(300));
    EXPECT_EQ(query.query().cost(), sql::Cost::constant) << query.query().explain();
    EXPECT_EQ(query.rows_visited(), 0) << text;
  }
}

TEST(Plan, ReadsAFewRowsForGroupsLookupsAndJoins) {
  const std::vector<std::pair<std::string, sql::Cost>> cases{
      {"select v, count(*) n from pipe group by v having n > 1000", sql::Cost::logarithmic},
      {"select v, count(*) n from pipe group by 1 order by n desc limit 2", sql::Cost::logarithmic},
      {"select v from pipe group by v having v = :v and max(C_TIME) > 0", sql::Cost::logarithmic},
      {"select v, avg(v) filter (where C_TIME > ago(1)) from pipe where k = :k group by v limit 1",
       sql::Cost::logarithmic},
      {"select v from pipe where PKEYIDX = :PKEYIDX and k in (select k from pipe where v > 98)",
       sql::Cost::logarithmic},
      {"select v from pipe where k = :k and PKEYIDX < :PKEYIDX order by PKEYIDX desc limit 1",
       sql::Cost::logarithmic},
      {"select avg(v) from (select v from pipe where k = :k order by C_TIME desc limit 2)",
       sql::Cost::logarithmic},
      {"select 1 from pipe a join pipe b on a.k = b.k and b.v > 98 where a.PKEYIDX = :PKEYIDX "
       "limit 1",
       sql::Cost::matches},
      {"select v from pipe where k = :k order by C_TIME desc, PKEYIDX desc, v limit 1",
       sql::Cost::logarithmic},
      {"with g as (select v, count(*) n from pipe group by v) select v from g where n > 1000",
       sql::Cost::logarithmic},
      {"with f as (select * from pipe where v > 5) select 1 from f where k = :k limit 1",
       sql::Cost::logarithmic},
      {"select 1 where :v in (select v from pipe group by v having count(*) > 1)",
       sql::Cost::logarithmic},
      {"select v from pipe group by v having count(*) > 1000 and v not in (select k from pipe)",
       sql::Cost::matches},
      {"select 1 from pipe a, pipe b where a.k = b.k and b.k = :k limit 1", sql::Cost::matches},
      {"select 1 from pipe a join pipe b on a.v = b.v + 1000", sql::Cost::matches}};
  for (const auto& [text, cost] : cases) {
    LiveQuery query("K V", text, as_rule);
    query.send(some_records(300));
    EXPECT_EQ(query.query().cost(), cost) << query.query().explain();
    EXPECT_LE(query.rows_visited(), 2 * 300) << text;
  }
}

TEST(Plan, NarrowsAScanByTimeAndRowId) {
  for (const char* bound :
       {"C_TIME > ago('100ms')", "now() - 0.095 < C_TIME", "PKEYIDX > :PKEYIDX - 10"}) {
    LiveQuery query("K V", fmt::format("select group_concat(k) from pipe where {}", bound));
    query.send(some_records(300));
    EXPECT_LE(query.rows_visited(), 10 * 300) << bound;
  }
}

TEST(Plan, SaysWhyItScans) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"select v, count(*) from pipe group by k", "v stands outside an aggregate"},
      {"select count(*) from pipe where v > :v", "depends on the current record"},
      {"select k, max(v) from pipe", "k stands outside an aggregate"},
      {"select 1 from pipe a join pipe b on a.v < b.v", "join"},
      {"select count(*) from pipe where random() > 0", "changes from run to run"}};
  for (const auto& [text, reason] : cases) {
    EXPECT_THAT(LiveQuery("K V", text, as_rule).query().explain(),
                AllOf(HasSubstr("a scan"), HasSubstr(reason)));
  }
}

TEST(Plan, KnowsAQueryThatAlwaysReturnsARow) {
  for (const char* text : {"select count(*) from pipe where v > 1", "select 1",
                           "select * from (select avg(v) from pipe)"}) {
    EXPECT_TRUE(LiveQuery("V", text).query().always_returns_row()) << text;
  }
  for (const char* text : {"select * from pipe", "select count(*) from pipe having count(*) > 1",
                           "select 1 where :v > 1", "select count(*) from pipe group by v",
                           "select sum(v) over () from pipe",
                           "select (select count(*) from pipe) from pipe where v > 1"}) {
    EXPECT_FALSE(LiveQuery("V", text).query().always_returns_row()) << text;
  }
}

TEST(LookBack, IsFoundInEverySpelling) {
  // A condition, and the least and the most that it looks back.
  const std::vector<std::pair<std::string, std::string>> cases{
      {"C_TIME > ago('1h')", "1h 1h"},
      {"C_TIME >= ago(90) and C_TIME < ago('500ms')", "90s 90s"},
      {"C_TIME > DATEADD(MINUTE, -30, current_timestamp)", "30m 30m"},
      {"C_TIME > datetime('now', '-10 minutes')", "10m 10m"},
      {"C_TIME > strftime('%s', 'now') - 60", "1m 60999ms"},
      {"now() - C_TIME <= 1200", "20m 20m"},
      {"DATEDIFF(SECOND, C_TIME, now()) < 1200", "1199s 20m"},
      {"C_TIME > (select ago('1d'))", "1d 1d"},
      {"date(C_TIME) = date('now')", "0s 1d"},
      {"exists (select now() - C_TIME age from pipe where age > 3600)", "1h 1h"},
      {"C_TIME > dateadd(hour, -1, (select max(C_TIME) from pipe))", "1h 1h"},
      {"exists (select 1 from pipe having max(C_TIME) - min(C_TIME) >= 3600)", "1h 1h"},
      {"C_TIME > ago('10s') and v < ago('1h')", "10s 10s"},
      {"C_TIME > ago(:v)", "0s 0s"},
      {"C_TIME <= now() and v = date('now')", "0s 0s"},
      {"C_TIME > '2020-01-01'", "0s 0s"}};
  for (const auto& [condition, expected] : cases) {
    const auto [least, most] =
        LiveQuery("V", "select 1 from pipe where " + condition).query().reads()[0].second;
    EXPECT_EQ(format_duration(least) + " " + format_duration(most), expected) << condition;
  }
}

}  // namespace
}  // namespace setsuna
