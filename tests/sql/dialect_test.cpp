#include "support/live_query.hpp"

namespace setsuna {
namespace {

struct Case {
  std::string query;
  std::string expected;
};

void check(const std::string& columns, const std::string& records, const std::vector<Case>& cases) {
  for (const auto& [query, expected] : cases)
    EXPECT_EQ(answer(columns, records, query), expected) << query;
}

TEST(Dialect, ATableHasTheRowIdFirstAndTheTimeLast) {
  check("A", "x, y",
        {{"select * from pipe", "0|x|2027-01-02 09:13:20.696; 1|y|2027-01-02 09:13:21.696"},
         {"select max(C_TIME) - min(C_TIME) from pipe", "1"}});
}

TEST(Dialect, FieldsKeepTheirText) {
  check("V", "007, 7, 1.10, 0.00, 7",
        {{"select v from pipe", "007; 7; 1.10; 0.00; 7"},
         {"select v, count(*) from pipe group by v order by 1", "0.00|1; 1.10|1; 007|1; 7|2"},
         {"select count(distinct v) from pipe", "4"},
         {"select count(*) from pipe where v = '7'", "2"},
         {"select count(*) from pipe a join pipe b on a.v = b.v", "7"},
         {"select count(*) from pipe where v = :v", "2"}});
}

TEST(Dialect, BesideANumberAFieldIsItsNumber) {
  check(
      "V", "9, n/a, 0.00, 15%, web-11",
      {{"select v from pipe where v > 10", "15%; web-11"},
       {"select v from pipe where 10 >= v", "9; 0.00"},
       {"select v from pipe where v = 0", "0.00"},
       {"select v from pipe where v != 0", "9; 15%; web-11"},
       {"select v from pipe where not v > 10", "9; 0.00"},
       {"select v from pipe where v between 9 and 11", "9; web-11"},
       {"select v from pipe where trim(v) not between 9 and 11", "0.00; 15%"},
       {"select v from pipe where v in (0, 15)", "0.00; 15%"},
       {"select v from pipe where v not in (0, 15)", "9; web-11"},
       {"select v from pipe where v in ('n/a', 15, '0')", "n/a; 15%"},
       {"select v from pipe where v not in ('n/a', '0')", "9; 0.00; 15%; web-11"},
       {"select v from pipe where v in (select m from (select max(v + 0) m from pipe))", "15%"},
       {"select 15 in (select v from pipe), 9 in ('9.0')", "1|1"},
       {"select v from pipe where v is 0", "0.00"},
       {"select v from pipe where (v, 1) = (9, 1) or (v, 2) > (15, 1)", "9; 15%"},
       {"select case v when 0 then 'zero' when 'n/a' then 'none' end from pipe",
        "NULL; none; zero; NULL; NULL"},
       {"select nullif(v, 0) from pipe where PKEYIDX = 2", "NULL"},
       {"select v + 1, -v, abs(v) from pipe where PKEYIDX in (1, 4)", "NULL|NULL|NULL; 12|-11|11"},
       {"select sum(v), avg(v), count(v) from pipe", "35|8.75|5"},
       {"select w from (select v as w from pipe) where w > (select 5 + 5)", "15%; web-11"},
       {"with t as (select v w, 10 n from pipe) select w from t where w > n", "15%; web-11"}});
}

TEST(Dialect, OrderingKnowsNumbers) {
  check("V", "10, n/a, 9, 15%, 10:00:01, 9%, 09:59:59",
        {{"select v from pipe order by v", "9; 9%; 10; 15%; 09:59:59; 10:00:01; n/a"},
         {"select w from (select v w from pipe) order by 1 desc limit 4",
          "n/a; 10:00:01; 09:59:59; 15%"},
         {"select v from pipe where v < '10'", "9; 9%"},
         {"select min(v), max(v) from pipe", "9|15%"},
         {"select max(w) from (select trim(v) w from pipe group by v)", "15%"},
         {"select PKEYIDX, max(v) from pipe", "3|15%"},
         {"select max('95', 'n/a'), min('10', '9'), max(10, '9')", "95|9|10"},
         {"select '10' union select '9' order by 1", "9; 10"},
         {"select rank() over (order by v) from pipe order by PKEYIDX limit 3", "3; 7; 1"},
         {"select v from pipe order by v collate binary limit 2", "09:59:59; 10"}});
}

TEST(Dialect, TiesGoByRowIdInTheSortsDirection) {
  check("K V", "1 a, 1 b, 0 c, 1 d",
        {{"select v from pipe order by k desc", "d; b; a; c"},
         {"select v from pipe order by k limit 3", "c; a; b"},
         {"select v from (select k, v from pipe) order by k desc limit 2", "d; b"},
         {"select v from (select * from pipe order by PKEYIDX desc limit 3) order by k desc",
          "d; b; c"},
         {"with t as (select k as j, v from pipe) select v from t order by j desc", "d; b; a; c"}});
}

TEST(Dialect, NumbersSortAmongQuantities) {
  check("V", "time=120ms, $9, n/a, time=9.5ms",
        {{"select min(v), max(v) from pipe", "$9|time=120ms"},
         {"select max(iif(v = '$9', 500, v)), min(iif(v = '$9', 10.5, v)) from pipe",
          "500|time=9.5ms"},
         {"select typeof(max(coalesce(v + 0, v))), typeof(min(coalesce(v + 0, v))) from pipe",
          "integer|integer"},
         {"select x from (select v x from pipe union all select 100) order by x",
          "$9; time=9.5ms; 100; time=120ms; n/a"}});
}

TEST(Dialect, TiesHoldThroughWindowsAndSortedSubqueries) {
  check("K V", "1 a, 1 b, 1 c, 1 d",
        {{"select v from (select v, row_number() over (order by k desc) r from pipe) where r = 1",
          "d"},
         {"select rank() over w, lag(v) over w from pipe window w as (order by k desc) order by "
          "PKEYIDX limit 1",
          "1|b"},
         {"select v from (select k, v from pipe order by k desc limit 3) order by k desc limit 1",
          "d"},
         {"select v from (select * from pipe where k > 0 order by PKEYIDX limit 2) order by v desc",
          "b; a"}});
  check("V", "9, 10, 10",
        {{"select sum(v) over (w range 1 preceding) from pipe window w as (order by v)",
          "9; 29; 29"}});
}

TEST(Dialect, TimesCompareAsTimesInAnySpelling) {
  check("V", "2027-01-02T09:13:19Z, 2027-01-02T09:13:22Z",
        {{"select count(*) from pipe where C_TIME between datetime('now', '-10 seconds') and "
          "datetime('now')",
          "2"},
         {"select count(*) from pipe where C_TIME > '2027-01-02T18:13:21+09:00'", "1"},
         {"select count(*) from pipe where v > now()", "1"},
         {"select date_trunc(minute, now()), date_trunc(year, now())",
          "2027-01-02 09:13:00.000|2027-01-01 00:00:00.000"}});
}

TEST(Dialect, AnAgeMeansTheSameAsABound) {
  for (const char* age : {"datediff(second, {}, now())", "now() - {}"}) {
    for (const char* sign : {"<", "<=", ">", ">="}) {
      const auto count = [&](const char* time) {
        return answer("V", "a, b, c, d, e",
                      fmt::format("select count(*) from pipe where {} {} 1",
                                  fmt::format(fmt::runtime(age), time), sign));
      };
      EXPECT_EQ(count("C_TIME"), count("trim(C_TIME)")) << age << sign;
    }
  }
}

TEST(Dialect, DivisionIsReal) {
  check("STATUS", "200, 500, 200, 200",
        {{"select sum(status >= 500) / count(*) from pipe", "0.25"},
         {"select 1 / 2, 7 % 4, 1 / 0, 8 / 2 / 2", "0.5|3|NULL|2"}});
}

TEST(Dialect, HavingNeedsNoGroup) {
  check("V", "1, 2, 9",
        {{"select 1 from pipe having count(*) > 2", "1"},
         {"select 1 from pipe having count(*) > 3", ""},
         {"select 'none' from pipe where v > 9 having count(*) = 0", "none"},
         {"select avg(v) v from pipe having v = 4", "4"}});
}

TEST(Dialect, FieldsOfTheRecordAreBound) {
  check("A B", "it's 51, x 7, it's 5",
        {{"select count(*) from pipe where a = :a", "2"},
         {"select count(*) from pipe where a = %A%", "2"},
         {"select ':a', '%b%', :PKEYIDX, :C_TIME", ":a|%b%|2|2027-01-02 09:13:22.696"},
         {"select b from pipe where b like '%51%'", "51"},
         {"select b %b% 2, b % %b% from pipe limit 1", "0|1"}});
}

TEST(Dialect, EverySpellingOfNowIsTheRecordsTime) {
  check("V", "a, b, c, d",
        {{"select now(), current_timestamp, datetime('now'), current_date, unixepoch()",
          "2027-01-02 09:13:23.696|2027-01-02 09:13:23.696|2027-01-02 "
          "09:13:23|2027-01-02|1798881203"},
         {"select v from pipe where C_TIME > ago('2s')", "c; d"},
         {"select v from pipe where ago(2) <= C_TIME", "b; c; d"},
         {"select v from pipe where C_TIME > DATEADD(SECOND, -2, current_timestamp)", "c; d"},
         {"select v from pipe where C_TIME > datetime('now', '-2 seconds')", "c; d"},
         {"select v from pipe where C_TIME > now() - 1.5", "c; d"},
         {"select v from pipe where DATEDIFF('SECOND', C_TIME, now()) = 3", "a"}});
}

TEST(Dialect, HasOurFunctions) {
  check("V", "3, 1, 2, 10",
        {{"select to_number('t=-5'), to_number('n/a'), to_char(1.50), typeof(to_char(7))",
          "-5|NULL|1.5|text"},
         {"select dateadd(month, 1, '2027-01-31 10:00:00'), dateadd('mi', 1.5, '2027-01-01')",
          "2027-02-28 10:00:00.000|2027-01-01 00:01:30.000"},
         {"select datediff(day, '2027-01-01 23:59', '2027-01-02'), datediff(year, '2027-01-01', "
          "'2025-12-31')",
          "1|-2"},
         {"select dateadd(day, 1e18, now()), dateadd(day, 1, 'soon')", "NULL|NULL"},
         {"select v from pipe where v regexp '^1\\d' or v not regexp '[1-2]'", "3; 10"},
         {"select median(v), percentile(v, 100), first(v), last(v), round(stddev(v), 3) from pipe",
          "2.5|10|3|10|4.082"},
         {"select avg(v) over (order by PKEYIDX rows 1 preceding) from pipe", "3; 2; 1.5; 6"},
         {"select sum(v) over w from pipe window w as (order by C_TIME range 1.5 preceding)",
          "3; 4; 3; 12"}});
}

TEST(Dialect, IsSqlitesSelect) {
  check(
      "V", "1, 2",
      {{"with recursive n(i) as (values (1) union all select i + 1 from n where i < 3) select "
        "sum(i) from n;",
        "6"},
       {"select a.v, b.v from pipe a left join (pipe b cross join (select 1)) on b.v = a.v + 1",
        "1|2; 2|NULL"},
       {"select value from json_each('[4,5]') limit 1, 1 -- comment", "5"},
       {"select cast('5x' as integer), 'a' || 1 || 'b', 2 + 3 * 4, (2 + 3) * 4, 1 - (2 - 3), - - 1",
        "5|a1b|14|20|2|1"},
       {"select 'A%' like 'a!%' escape '!', null isnull, 1 is distinct from 2, x'41' is not null",
        "1|1|1|1"},
       {"select count(*) filter (where v > 1), group_concat(v, '+') from pipe", "1|1+2"},
       {"select exists (select 1 from pipe p where p.v > q.v) from pipe q", "1; 0"},
       {"select count(*) from pipe where " + join(Texts(300, "v = 1"), " or "), "1"}});
}

TEST(Dialect, NamesMayBeKeywordsOrInAnyScript) {
  check("FROM ORDER GROUP KEY END ALL TEMPÉRATURE 温度", "a 2 g k e l 5 6",
        {{R"(select "from", [order], `group` from pipe)", "a|2|g"},
         {"select from, max(order), key, end, all from pipe where group = 'g' group by group order "
          "by order",
          "a|2|k|e|l"},
         {"select :from, température + 温度, :Température from pipe", "a|11|5"},
         {"select température from (select avg(température) as température from pipe)", "5"}});
}

}  // namespace
}  // namespace setsuna
