#include <thread>

#include "setsuna/base/bounded_queue.hpp"
#include "setsuna/base/command.hpp"
#include "setsuna/base/duration.hpp"
#include "setsuna/base/names.hpp"
#include "support/support.hpp"

namespace setsuna {
namespace {

TEST(Duration, TakesSecondsOrUnits) {
  const std::vector<std::pair<std::string, Duration>> cases{
      {"90", 90s},      {"0.5", 500ms},  {"500ms", 500ms}, {"10m", 10min},
      {"2h", 2h},       {"1d", 24h},     {"0", 0ms},       {"1.5h", 90min},
      {"1h30m", 90min}, {" 10 S ", 10s}, {"5 min", 5min},  {"2 hours", 2h}};
  for (const auto& [text, expected] : cases) EXPECT_EQ(parse_duration(text), expected) << text;
}

TEST(Duration, RefusesAnythingElse) {
  for (const char* text : {"", "s", "-5", "10x", "1h30", "ten", "nans", "1..2", "1e3"}) {
    EXPECT_THAT(error_of([&] { parse_duration(text); }), HasSubstr("is not a duration")) << text;
  }
  EXPECT_THAT(error_of([] { parse_duration("99999999999999999999"); }), HasSubstr("100 years"));
}

TEST(Duration, IsWrittenInItsLargestWholeUnit) {
  EXPECT_EQ(format_duration(90s), "90s");
  EXPECT_EQ(format_duration(600s), "10m");
  EXPECT_EQ(format_duration(1500ms), "1500ms");
}

TEST(Names, MatchInAnyScript) {
  EXPECT_EQ(upper_case("température"), "TEMPÉRATURE");
  EXPECT_EQ(upper_case("温度a"), "温度A");
  EXPECT_EQ(upper_case("a\xff"), "A\xff");
  EXPECT_TRUE(same_name("Хост", "хОСТ"));
}

TEST(Names, SuggestOnlyWhatIsNear) {
  EXPECT_EQ(did_you_mean("idel", {"USER", "IDLE", "STEAL"}), "did you mean IDLE? ");
  EXPECT_EQ(did_you_mean("column9", {"COLUMN0", "COLUMN1"}), "did you mean COLUMN1? ");
  EXPECT_EQ(did_you_mean("hostname", {"USER", "IDLE"}), "");
}

TEST(Command, IsSplitAsAShellWouldWithoutExpanding) {
  EXPECT_THAT(split_words(R"( a  'b c' "d \" $HOME" e\ f '' g'h'"i" '\' )"),
              ElementsAre("a", "b c", "d \" $HOME", "e f", "", "ghi", "\\"));
  EXPECT_THAT(error_of([] { split_words("a 'b"); }), HasSubstr("never closed"));
}

TEST(BoundedQueue, PassesEverythingInOrderThroughLittleRoom) {
  BoundedQueue<int> queue(10);
  std::thread producer([&] {
    for (int i = 0; i < 1000; ++i) queue.push(i, i % 7 == 0 ? 50 : 3);
    queue.close();
  });
  int expected = 0;
  while (const auto item = queue.pop()) EXPECT_EQ(*item, expected++);
  producer.join();
  EXPECT_EQ(expected, 1000);
  EXPECT_FALSE(queue.push(0, 1));
}

}  // namespace
}  // namespace setsuna
