#include "support/events.hpp"

namespace setsuna {
namespace {

Condition easy(const std::string& call) {
  return {.queries = {{Condition::Query::Language::easy, call}}};
}

struct Case {
  std::string call;
  /// A second apart.
  std::string values;
  std::string matching;
};

const std::vector<Case>& cases() {
  static const std::vector<Case> all{
      {"avg_over(pipe, v, 3)", "1 5 2 n/a 4", "1 4"},
      {"AVG_OVER( Pipe , V , 0.15 )", "0.1 0.2 0.1", "1"},
      {"avg_below(pipe, v, 0.15)", "n/a 0.2 0.1 0.2", "2"},
      {"over_value(pipe, v, 10)", "9 n/a 10 1", "2 3"},
      {"below_value(pipe, v, -1.5)", "0 n/a -1.5 10", "2 3"},
      {"avg_more_over(pipe, v, 2)", "10 10 40 30", "2"},
      {"avg_more_over(pipe, v, 1.1)", "9 11 10.1", "1"},
      {"avg_more_over(pipe, v, 2)", "0 0.0 0", ""},
      {"last_time_avg_more_over(pipe, v, 3, 2)", "1 1 4 1 1 1", "2 3 4"},
      {"count_last_time_avg_more_over(pipe, v, 4, 2, 2)", "0 0 5 5 0 0 0 0", "3 4 5"},
      {"time_range_in_avg_over(pipe, v, 2, 5)", "1 9 1 1 20", "1 2 4"},
      {"time_range_in_avg_below(pipe, v, 2s, 5)", "9 1 9 9 0", "1 2 4"},
      {"time_range_in_value_multi_exist(pipe, v, 3, 2)", "a b a c d 7 07 7", "2 7"},
      {"last_range_avg_over(pipe, v, 2, 3, 2)", "1 1 1 2 2 2 2 9", "4 5 7"},
      {"last_range_avg_over(pipe, v, 1, 1, 2)", "0 0 1", "2"}};
  return all;
}

TEST(EasyQuery, HasTheManualsMeaning) {
  for (const auto& [call, texts, matching] : cases())
    EXPECT_EQ(matches(easy(call), values(texts)), matching) << call;
}

TEST(EasyQuery, CostsTheSameAtAnyWindowSize) {
  Printer printer(Debug::off, [](std::string_view) {});
  for (const Case& each : cases()) {
    EXPECT_THAT(Engine(OneLiner{.condition = easy(each.call)}.describe(), printer).explain(),
                HasSubstr("cost per record: constant"))
        << each.call;
  }
}

TEST(EasyQuery, TakesItsLimitFromAColumnsNewestValue) {
  EXPECT_EQ(matches(easy("avg_over(pipe, v, pipe:k)"), {{0s, "9 5"}, {1s, "5% 5"}, {2s, "n/a 5"}}),
            "1");
  EXPECT_EQ(matches(easy("count_last_time_avg_more_over(pipe, v, 60, 1, pipe:k)"),
                    {{0s, "2 5"}, {1s, "2 5"}, {2s, "4 5"}}),
            "1");
}

TEST(EasyQuery, GrowsTheWindowToItsLookBack) {
  const Condition condition = easy("last_range_avg_over(pipe, v, 3600, 86400, 2)");
  EXPECT_EQ(matches(condition, {{0s, "k 1"}, {24h + 59min, "k 2"}, {25h, "k 2"}}), "1");
  EXPECT_THAT(error_of([&] { matches(condition, {}, 24h); }),
              HasSubstr("looks back 25h, but -atime keeps only 1d"));
}

TEST(EasyQuery, RefusesABadCall) {
  const std::vector<std::pair<std::string, std::string>> refused{
      {"avg_over", "expected a call"},
      {"avg_ovr(pipe, v, 1)", "did you mean avg_over?"},
      {"avg_over(pipe, v)", "avg_over(TABLE, COLUMN, LIMIT)"},
      {"avg_over(pipe, v, 1 or 1)", "neither a number"},
      {"avg_over(pipe, , 1)", "name is missing"},
      {"time_range_in_avg_over(pipe, v, soon, 1)", "not a duration"},
      {"avg_over(pipe, vv, 1)", "did you mean V?"}};
  for (const auto& each : refused) {
    EXPECT_THAT(error_of([&] { matches(easy(each.first), values("1")); }), HasSubstr(each.second));
  }
}

}  // namespace
}  // namespace setsuna
