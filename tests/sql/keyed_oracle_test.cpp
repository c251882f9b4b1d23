// The scan is the oracle for totals by key, groups, lookups and joins.

#include "support/live_query.hpp"

namespace setsuna {
namespace {

/// Keys that are texts, numbers, or both in spellings that `=` takes for the same.
Texts random_keys(Dice& dice) {
  switch (dice.below(4)) {
    case 0: return {"#1", "#2", "#2.0", "#2.5", "~"};
    case 1: return {"a", "7", "007", "id7", "#7", "#8", "8", "~"};
    default: return {"a", "b", "c", "7", "007"};
  }
}

std::vector<Arrival> random_records(Dice& dice) {
  const Texts keys = random_keys(dice);
  const Texts others = random_keys(dice);
  std::vector<Arrival> records;
  Duration time{};
  for (int i = 0; i < 90; ++i) {
    time += dice.one_in(40) ? 7s : dice.below(4) * 125ms;
    records.push_back(
        {time, fmt::format("{} {} {}", dice.pick(keys), dice.pick(others),
                           dice.pick({"1", "7", "9.5", "10", "-3", "n/a", "#4", "~"}))});
  }
  return records;
}

std::string random_key(Dice& dice) {
  return dice.pick({"k = :k", "k = :k", ":j = k", "k = :k and j = :j", "k || 'x' = :k || 'x'",
                    "k = :v + 0", "to_number(k) = :j", "C_TIME = :C_TIME and k = :k",
                    "(k, j) = (:k, :j)", ":v > 5 and k = :k"});
}

/// Nothing, or ` and` a condition.
std::string more(Dice& dice) {
  if (dice.one_in(3)) return "";
  return " and " + dice.pick({"v > 5", "j != 'a'", "(v < 2 or j = 'b')", "C_TIME > ago('2s')",
                              "C_TIME between ago(3) and ago(1)", "PKEYIDX < :PKEYIDX",
                              "PKEYIDX > :PKEYIDX - 20", "v != :v", "PKEYIDX != :PKEYIDX",
                              "(PKEYIDX = :PKEYIDX or PKEYIDX = :PKEYIDX - 2)",
                              "PKEYIDX > (select max(PKEYIDX) from pipe where k = :k and v < 2)"});
}

std::string random_call(Dice& dice) {
  std::string call = dice.pick({"count(*)", "count(*)", "sum(v)", "avg(v)", "max(v)", "min(C_TIME)",
                                "count(distinct j)", "median(v)", "percentile(v, 90)", "first(v)",
                                "last(j)", "rate(v)", "slope(v)", "nth_largest(v, :PKEYIDX / 30)"});
  if (!dice.one_in(4)) return call;
  return call + " filter (where " + dice.pick({"v > 5", "C_TIME > ago(1)", "j = :j"}) + ")";
}

std::string random_source(Dice& dice) {
  return dice.pick({"pipe", "pipe", "pipe", "(select * from pipe order by PKEYIDX desc limit 9)",
                    "(select * from pipe order by v limit 6)"});
}

std::string random_totals(Dice& dice) {
  const std::string key = random_key(dice);
  std::string text = key == "k = :k" && dice.one_in(2) ? "select k, " : "select ";
  text += random_call(dice) + ", ";
  text += random_call(dice) + " from ";
  text += random_source(dice) + " where " + key;
  text += more(dice);
  return text + dice.pick({"", " having count(*) > 1"});
}

std::string random_groups(Dice& dice) {
  const std::string key = dice.pick({"k", "k", "j, k", "v > 5", "upper(k)"});
  std::string text = fmt::format("select {}, {} a from ", key, random_call(dice));
  text += random_source(dice) + " where ";
  text += dice.one_in(3) ? random_key(dice) : "1";
  text += more(dice) + " group by " + key;
  text += dice.pick(
      {"", " having count(*) >= 2", " having a > 5 or sum(v) < 0",
       " having count(*) > 1 and max(C_TIME) < ago(1)", " having a > :v",
       key == "k" ? " having k = :k" : "", key == "k" ? " having k = count(*) + :v" : "",
       key == "k" ? " having count(*) > 1 and k not in (select j from pipe where v > 9)" : ""});
  text += dice.pick({"", "", " order by a desc", " order by count(*), 1 desc",
                     " order by a nulls last", " order by sum(v) - :v desc"});
  text += dice.pick({"", " limit 2", " limit 1 offset 1"});
  return dice.pick({text, text, text, "select count(*), sum(a + 0) from (" + text + ")",
                    "with g as (" + text + ") select count(*) from g where g.a > 1 and a != :v"});
}

std::string random_lookup(Dice& dice) {
  std::string rows = "from pipe where " + random_key(dice);
  rows += more(dice);
  const std::string members =
      "(select " + dice.pick({"k", "distinct j", "v + 0"}) + " from pipe where 1";
  const std::string in = dice.pick({" in ", " not in "}) + members;
  return dice.pick(
      {"select PKEYIDX " + rows + " limit 1",
       "select PKEYIDX, v " + rows + " order by PKEYIDX desc limit 1 offset 1",
       "with f as (select * from pipe where v > 1) select PKEYIDX from f where k = :k order by "
       "C_TIME desc, PKEYIDX desc limit 2",
       "with f as (select k z from pipe where v > 1) select :j not in (select z from f)",
       "select 1 where :j in (select k from pipe group by 1 having count(*) > 2)",
       "select count(*) from pipe p, json_each(json_array(p.j, 'a')) e where e.value = p.k",
       "select k from pipe where k = :k having k in (select j from pipe where v > 5)  and count(*) "
       "> 0",
       "select exists (select 1 " + rows + ")",
       "select rate(v), sum(v) from (select * " + rows + " order by C_TIME desc limit 3)",
       "select :k" + in + more(dice) + ")", "select 1 where :j" + in + " and j = :j) or :v > 9",
       "select PKEYIDX from pipe where PKEYIDX > :PKEYIDX - 4 and k" + in + more(dice) + ")",
       "select PKEYIDX, (select count(*) from pipe b where b.j = a.k and v > 1) from pipe a",
       "select PKEYIDX from pipe a where not exists (select 1 from pipe where k = a.j" +
           more(dice) + ")"});
}

std::string random_join(Dice& dice) {
  std::string text = "select a.PKEYIDX, b.PKEYIDX from ";
  text += dice.pick({"pipe a", "pipe a", "(select * from pipe where v > 7) a"});
  text += dice.pick({" join", " join", " left join", " cross join", " right join"}) + " pipe b ";
  text += dice.pick({"on a.k = b.k", "on b.j = a.k and b.v > 5", "on a.k = b.j and a.j = b.k",
                     "on a.k = b.k and a.v > 5 and b.C_TIME > ago(1)", "on a.k + 1 = b.k",
                     "using (k)", "on b.k = a.k and b.PKEYIDX < a.PKEYIDX"});
  text += dice.pick({"", "", "", " join pipe c on c.j = b.j and c.v = 10",
                     " left join pipe c on c.k = a.j and c.v < 0"});
  text += dice.pick({"", "", " where a.PKEYIDX = :PKEYIDX", " where b.k = :j", " where b.v is null",
                     " where a.C_TIME > ago(1)", " where a.PKEYIDX > :PKEYIDX - 3"});
  return text + " order by 1, 2";
}

/// Returns how many of the queries were not scans.
int compare_with_scan(std::string (*random_query)(Dice&), int seeds) {
  int planned = 0;
  for (int seed = 0; seed < seeds && !testing::Test::HasFailure(); ++seed) {
    Dice dice(seed);
    const std::string text = random_query(dice);
    const auto records = random_records(dice);
    const Duration window = (1 + dice.below(5)) * 1s;
    const auto asked = [every = 1 + dice.below(2) * dice.below(9)](RowId id) {
      return id % every == 0;
    };

    LiveQuery fast("K J V", text, {window});
    LiveQuery scan("K J V", text, {window, sql::Evaluation::plain});
    for (auto next = records.begin(); next != records.end(); next += 30) {
      const std::vector<Arrival> part(next, next + 30);
      EXPECT_EQ(send_in_pieces(fast, part, dice, asked), scan.send(part, asked))
          << "seed " << seed << ": " << text;
      EXPECT_EQ(fast.ask_again(3), scan.ask_again(3)) << "seed " << seed << ": " << text;
    }
    planned += fast.query().cost() != sql::Cost::scan ? 1 : 0;
  }
  return planned;
}

TEST(KeyedOracle, Totals) { EXPECT_GT(compare_with_scan(random_totals, 400), 370); }
TEST(KeyedOracle, Groups) { EXPECT_GT(compare_with_scan(random_groups, 400), 280); }
TEST(KeyedOracle, Lookups) { EXPECT_GT(compare_with_scan(random_lookup, 300), 180); }
TEST(KeyedOracle, Joins) { EXPECT_GT(compare_with_scan(random_join, 200), 30); }

TEST(KeyedOracle, AJoinFromNoKeyGivesTheOldestRowsFirst) {
  const auto join = [](Dice& dice) {
    return "select a.PKEYIDX, b.PKEYIDX from pipe a join pipe b on a.k = b.j and b.v " +
           dice.pick({"> 9", "< 0 limit 5", "> 0 and a.v > 5"});
  };
  EXPECT_EQ(compare_with_scan(join, 40), 40);
}

TEST(KeyedOracle, ARowThatFailsHarmsOnlyItsOwnKey) {
  const std::string text = "select count(*) from pipe where k = :k and v ->> 'n' > 1";
  EXPECT_EQ(answer("K V", R"(a {"n":2}, b broken, a {"n":3})", text), "2");
  EXPECT_THAT(answer("K V", R"(b broken, b {"n":3})", text), HasSubstr("malformed JSON"));
}

}  // namespace
}  // namespace setsuna
