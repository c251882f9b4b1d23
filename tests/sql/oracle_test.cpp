// The scan is the oracle for maintained evaluation, and an ordinary table is the oracle for the
// scan.

#include <sqlite3.h>

#include <span>

#include "support/live_query.hpp"

namespace setsuna {
namespace {

std::vector<Arrival> random_records(Dice& dice, const Texts& values) {
  std::vector<Arrival> records;
  Duration time{};
  // Long fields make segments fill up and be freed.
  const std::string padding(dice.one_in(3) ? 9000 : 1, 'p');
  for (int i = 0; i < 120; ++i) {
    time += dice.one_in(40) ? 7s : dice.below(4) * 125ms;
    records.push_back(
        {time, fmt::format("{} {} {}", dice.pick({"a", "b", "c"}), dice.pick(values), padding)});
  }
  return records;
}

std::string random_condition(Dice& dice) {
  return dice.pick(
      {"k = 'a'", "v > 5", "to_number(v) <= 9.5", "'b' <= k", "v * 2 != 14",
       "k in ('a', 'c') or v < 1", "C_TIME > ago('2s')", "C_TIME >= datetime('now', '-1 seconds')",
       "C_TIME <= ago('500ms')", "C_TIME between ago(3) and ago(1)", "now() - 1.25 < C_TIME",
       "C_TIME = now()", "C_TIME > ago(abs(:PKEYIDX % 7 - 3))", "PKEYIDX > :PKEYIDX - 6",
       "PKEYIDX < :PKEYIDX", "PKEYIDX >= (select avg(PKEYIDX) from pipe where k = 'b')", "k = :k"});
}

std::string random_where(Dice& dice) {
  Texts conditions;
  for (int n = dice.below(3); n > 0; --n) conditions.push_back("(" + random_condition(dice) + ")");
  return conditions.empty() ? "" : " where " + join(conditions, " and ");
}

std::string random_rows(Dice& dice) {
  const std::string items =
      dice.pick({"*", "k, v, PKEYIDX, C_TIME", "k, v + 1 as v, PKEYIDX, C_TIME"});
  const std::string where = random_where(dice);
  const std::string order = dice.pick({"PKEYIDX desc", "C_TIME desc", "PKEYIDX", "v desc", "v",
                                       "k desc, PKEYIDX desc", "v % 3", "k, v"});
  return fmt::format("select {} from pipe{} order by {} limit {}", items, where, order,
                     dice.pick({"0", "1", "3", "20", "2 offset 1", "3 offset 4"}));
}

std::string random_query(Dice& dice) {
  if (dice.one_in(5)) return random_rows(dice);
  if (dice.one_in(8))
    return fmt::format("select k, v from ({}) order by v desc limit 2", random_rows(dice));
  Texts calls;
  for (int n = 1 + dice.below(3); n > 0; --n) {
    calls.push_back(dice.pick({"count(*)",
                               "count(v + 0)",
                               "sum(v)",
                               "total(v)",
                               "avg(v)",
                               "avg(v / 3)",
                               "min(v)",
                               "max(iif(k = 'a', 8, v))",
                               "max(v)",
                               "max(to_number(v))",
                               "min(C_TIME)",
                               "stddev(v)",
                               "median(v)",
                               "percentile(v, 90)",
                               "first(v)",
                               "last(k)",
                               "most_repeats(k)",
                               "nth_largest(v, 3)",
                               "nth_largest(v, :PKEYIDX / 30)",
                               "sum(v > 5)"}));
    if (dice.one_in(5)) calls.back() += " filter (where " + random_condition(dice) + ")";
  }
  const std::string source = dice.one_in(2) ? "pipe" : "(" + random_rows(dice) + ")";
  const std::string where = random_where(dice);
  if (dice.one_in(6))
    return fmt::format("select * from (select {} a from {}{}) where a > 5", calls[0], source,
                       where);
  return fmt::format("select {} from {}{}{}", join(calls, ", "), source, where,
                     dice.pick({"", "", " having count(*) > 2"}));
}

TEST(Oracle, MaintainedAgreesWithTheScan) {
  int maintained = 0;
  for (int seed = 0; seed < 600; ++seed) {
    Dice dice(seed);
    const std::string text = random_query(dice);
    const auto records = random_records(
        dice, {"1", "7", "007", "9.5", "10", "-3", "0.1", "15%", "n/a", "1e18", "0.123456789"});
    const Duration window = (1 + dice.below(8)) * 1s;
    const auto asked = [every = 1 + dice.below(2) * dice.below(9)](RowId id) {
      return id % every == 0;
    };

    LiveQuery fast("K V PAD", text, {window});
    LiveQuery scan("K V PAD", text, {window, sql::Evaluation::plain});
    ASSERT_EQ(send_in_pieces(fast, records, dice, asked), scan.send(records, asked))
        << "seed " << seed << ": " << text;
    maintained += fast.query().cost() != sql::Cost::scan ? 1 : 0;
  }
  EXPECT_GT(maintained, 330);
}

/// A table of SQLite's own, with typed columns and nothing of ours.
class OrdinaryTable {
 public:
  OrdinaryTable() {
    sqlite3_open(":memory:", &handle_);
    run("create table pipe(PKEYIDX integer primary key, k text, v numeric, ms integer)");
  }
  OrdinaryTable(const OrdinaryTable&) = delete;
  OrdinaryTable& operator=(const OrdinaryTable&) = delete;
  ~OrdinaryTable() { sqlite3_close(handle_); }

  std::string run(const std::string& text) {
    Texts rows;
    const auto keep = [](void* kept, int count, char** values, char** /*names*/) {
      Texts row;
      for (const char* value : std::span(values, static_cast<size_t>(count))) {
        row.emplace_back(value != nullptr ? value : "NULL");
        if (row.back().ends_with(".0")) row.back().resize(row.back().size() - 2);
      }
      static_cast<Texts*>(kept)->push_back(join(row, "|"));
      return 0;
    };
    EXPECT_EQ(sqlite3_exec(handle_, text.c_str(), keep, &rows, nullptr), SQLITE_OK)
        << sqlite3_errmsg(handle_);
    return join(rows, "; ");
  }

 private:
  sqlite3* handle_ = nullptr;
};

TEST(Oracle, TheScanAgreesWithAnOrdinaryTable) {
  const std::string now = "(select max(ms) from pipe)";
  // Ours, and SQLite's where it differs.
  const std::vector<std::pair<std::string, std::string>> conditions{
      {"v > 9", ""},
      {"v between 2 and 10 or k = 'a'", ""},
      {"v not in (9, 100)", ""},
      {"PKEYIDX % 3 != 0", ""},
      {"PKEYIDX between 20.5 and '90'", ""},
      {"v >= (select avg(v) from pipe)", ""},
      {"v in (select v from pipe where k = 'b')", ""},
      {"v / 4 > 2.2", "v / 4.0 > 2.2"},
      {"C_TIME > ago('1s')", "ms > " + now + " - 1000"},
      {"C_TIME <= ago('250ms')", "ms <= " + now + " - 250"}};
  const Texts shapes{"select count(*), sum(v), avg(v), min(v), max(v) from pipe where {}",
                     "select k, count(*), max(v) from pipe where {} group by k having sum(v) > 10 "
                     "order by 2 desc, k",
                     "select PKEYIDX, v from pipe where {} order by v desc, PKEYIDX desc limit 4",
                     "select PKEYIDX from pipe where {} order by PKEYIDX desc limit 3 offset 1",
                     "select distinct v from pipe where {} order by v",
                     "select count(*), sum(b.v) from (select * from pipe where {}) a join pipe b "
                     "on b.PKEYIDX = a.PKEYIDX - 1 and b.v < a.v",
                     "select sum(v) over (partition by k order by PKEYIDX rows 2 preceding), "
                     "rank() over (order by v) from pipe where {} order by PKEYIDX"};
  for (int seed = 0; seed < 100; ++seed) {
    Dice dice(seed);
    const std::string shape = dice.pick(shapes);
    const auto& [ours, theirs] = conditions[static_cast<size_t>(dice.below(conditions.size()))];
    const auto records = random_records(dice, {"2", "9", "10", "100", "-4", "2.5", "0.25"});

    LiveQuery scan("K V PAD", fmt::format(fmt::runtime(shape), ours), {3s, sql::Evaluation::plain});
    const Texts results = send_in_pieces(scan, records, dice, [](RowId) { return true; });
    OrdinaryTable table;
    for (size_t id = 0; id < records.size(); ++id) {
      const Texts fields = split(records[id].fields, " ");
      table.run(fmt::format(
          "insert into pipe values ({0}, '{1}', {2}, {3}); delete from pipe where ms <= {3} - 3000",
          id, fields[0], fields[1], records[id].time.count()));
      const std::string text = fmt::format(fmt::runtime(shape), theirs.empty() ? ours : theirs);
      ASSERT_EQ(results[id], table.run(text))
          << "seed " << seed << ", record " << id << ": " << text;
    }
  }
}

}  // namespace
}  // namespace setsuna
