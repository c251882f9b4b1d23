#include "setsuna/window/window.hpp"

#include "support/support.hpp"

namespace setsuna {
namespace {

void send(Window& window, const Columns& columns, const std::vector<Arrival>& records) {
  window.append(place(make_batch(columns, records)));
  while (window.reveal()) {
  }
  window.release();
}

TEST(Window, HidesARowOnceItIsAsOldAsTheWindow) {
  Window window("pipe", 10s);
  send(window, {"A"}, {{0s, "a"}, {1s, "b"}});
  window.advance(start_time + 9999ms);
  EXPECT_EQ(window.begin(), 0);
  window.advance(start_time + 10s);
  EXPECT_EQ(window.begin(), 1);
}

TEST(Window, NeverLetsTimeGoBack) {
  Window window("pipe", 10s);
  send(window, {"A"}, {{5s, "a"}});
  send(window, {"A"}, {{2s, "b"}});
  EXPECT_EQ(Window::Cursor(window).at(1).time(), start_time + 5s);
}

TEST(Window, MatchesTheColumnsOfEachBatchByName) {
  Window window("pipe", 10s);
  send(window, {"A", "B"}, {{0s, "1 2"}});
  send(window, {"c", "a"}, {{0s, "3 4"}});
  EXPECT_THAT(window.schema().columns(), ElementsAre("A", "B", "c"));
  Window::Cursor rows(window);
  EXPECT_EQ(rows.at(1).field(window.column("A")).text, "4");
  EXPECT_TRUE(rows.at(1).field(window.column("B")).value().is_null());
  EXPECT_TRUE(rows.at(0).field(window.column("C")).value().is_null());
}

TEST(Window, FreesWhatHasExpiredAndKeepsNumbering) {
  Window window("pipe", 1s);
  const std::string field(1000, 'x');
  for (int i = 0; i < 5000; ++i) send(window, {"A"}, {{i * 10ms, field}});
  EXPECT_LT(window.bytes(), 150'000);
  window.advance(start_time + 1h);
  window.release();
  EXPECT_EQ(window.bytes(), 0);
  send(window, {"A"}, {{1h, "a"}});
  EXPECT_EQ(Window::Cursor(window).at(window.begin()).id(), 5000);
}

TEST(Window, StoresALoneRecordInLittleMoreThanOneOfMany) {
  const Columns columns{"A", "B", "C", "D", "E", "F", "G", "H"};
  const Arrival record{0s, "10:00:01 all 8.06 0.00 6.87 10.17 0.00 72.77"};
  Window lone("pipe", 1s);
  Window many("pipe", 1s);
  for (int i = 0; i < 1000; ++i) send(lone, columns, {record});
  send(many, columns, std::vector(1000, record));
  EXPECT_LT(lone.bytes(), many.bytes() * 5 / 2);
}

TEST(Window, AgreesWithAListOfRows) {
  for (int seed = 0; seed < 10; ++seed) {
    Dice dice(seed);
    Window window("pipe", 2s);
    Window::Cursor rows(window);
    std::vector<Arrival> all;
    for (int step = 0; step < 300; ++step) {
      std::vector<Arrival> batch;
      for (int n = 1 + dice.below(8); n > 0; --n) {
        const Duration time = (all.empty() ? 0ms : all.back().time) + dice.below(3) * 20ms;
        batch.push_back(all.emplace_back(
            Arrival{time, fmt::format("{:x<{}}", all.size(), dice.below(4000) + 1)}));
      }
      send(window, {"A"}, batch);
      const auto expired = std::ranges::count_if(
          all, [&](const Arrival& row) { return row.time <= all.back().time - 2s; });
      ASSERT_EQ(window.begin(), expired);
      ASSERT_EQ(window.end(), std::ssize(all));
      const RowId id =
          window.begin() + dice.below(static_cast<size_t>(window.end() - window.begin()));
      ASSERT_EQ(rows.at(id).field(0).text, all[static_cast<size_t>(id)].fields);
    }
  }
}

}  // namespace
}  // namespace setsuna
