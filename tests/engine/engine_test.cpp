#include "support/events.hpp"
#include "support/live_query.hpp"

namespace setsuna {
namespace {

using Language = Condition::Query::Language;

TEST(Engine, NeedsEveryPartToHoldAndStoresEveryRecord) {
  const Condition condition{{"V > 1", "V < 9"},
                            {{Language::sql, "select 1 from pipe having count(*) >= 3"},
                             {Language::easy, "avg_below(pipe, v, 4)"}}};
  EXPECT_EQ(matches(condition, values("0 5 5 0 9 8")), "2");
}

TEST(Engine, CountsByTheFirstValue) {
  const Condition condition{.queries = {{Language::sql, "select count(*) from pipe where v > 5"}},
                            .count = true};
  EXPECT_EQ(matches(condition, values("1 9 1 1"), 2s), "1 2");
}

TEST(Engine, NeverShowsRowsThatExpiredWhileItWasIdle) {
  const OneLiner pipeline{.window = 10s,
                          .actions = {.query = "select count(*) n, sum(v) s, null z from pipe"}};
  EXPECT_THAT(printed(pipeline, {{0s, "k 1"}, {5s, "k 2"}, {1h, "k 4"}}),
              ElementsAre(R"([{"N":"1","S":"1","Z":null}])", R"([{"N":"2","S":"3","Z":null}])",
                          R"([{"N":"1","S":"4","Z":null}])"));
}

TEST(Engine, GivesTheSameEventsForAnyBatching) {
  Dice dice(4);
  std::vector<Arrival> records;
  for (int i = 0; i < 500; ++i) {
    records.push_back(
        {i / 3 * 400ms, fmt::format("{} {}", dice.pick({"a", "b"}), dice.below(100))});
  }
  const OneLiner pipeline{
      .window = 5s,
      .condition = {{"V > 30"}, {{Language::easy, "time_range_in_avg_over(pipe, v, 2, 50)"}}},
      .actions = {.query = "select k, count(*), max(C_TIME) from pipe group by k"}};
  const Texts one_by_one = printed(pipeline, records);
  EXPECT_GT(one_by_one.size(), 50);
  for (const size_t size : {7, 500}) EXPECT_EQ(printed(pipeline, records, size), one_by_one);
}

TEST(Engine, KeepsAColumnsNewestValueAfterItsRowHasExpired) {
  std::string output;
  Printer printer(Debug::off, [&](std::string_view lines) { output += lines; });
  const OneLiner pipeline{.window = 1s,
                          .actions = {.query = "select newest(pipe.most) n"},
                          .process = {.standalone = true}};
  Engine engine(pipeline.describe(), printer);
  engine.start(start_time);
  engine.accept(make_batch({"MOST"}, {{0s, "80"}}));
  engine.idle(start_time + 1h);
  engine.accept(make_batch({"OTHER"}, {{1h, "1"}}));
  EXPECT_THAT(split(output, "\n"), ElementsAre(R"([{"N":"80"}])", R"([{"N":"80"}])"));
}

}  // namespace
}  // namespace setsuna
