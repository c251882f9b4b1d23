#include "setsuna/record/timestamp.hpp"
#include "support/reading.hpp"

namespace setsuna {
namespace {

FormatSettings replay(ReplaySettings settings = {}) {
  settings.column = "t";
  if (!settings.zone) settings.zone = "UTC";
  return {.name = "ltsv", .replay = std::move(settings)};
}

std::string lines(const Texts& times) { return "t:" + join(times, "\nt:") + "\n"; }

Texts spelled(const std::vector<Instant>& times) {
  Texts texts;
  for (const Instant time : times) texts.emplace_back(TimestampWriter().write(time));
  return texts;
}

Texts times_of(const Texts& times, const ReplaySettings& settings = {}) {
  return spelled(Reading(replay(settings)).send(lines(times)).end().times);
}

/// Seconds after 1,000,000,000.
std::vector<int64_t> seconds(const Reading& reading) {
  std::vector<int64_t> counts;
  for (const Instant time : reading.times)
    counts.push_back((time.time_since_epoch() - 1'000'000'000s) / 1s);
  return counts;
}

std::string at_seconds(const std::vector<int64_t>& counts) {
  Texts times;
  for (const int64_t count : counts) times.push_back(std::to_string(1'000'000'000 + count));
  return lines(times);
}

TEST(Replay, ReadsTheUsualSpellings) {
  for (const char* time : {"2027-01-02T09:13:20Z", "2027-01-02 18:13:20+09:00",
                           "2027/01/02 09:13:20,000", "1798881200", "1798881200.0", "1798881200000",
                           "1798881200000000", "1798881200000000000", "[2/Jan/2027:02:13:20 -0700]",
                           "Jan  2 09:13:20", "09:13:20", "9:13:20 AM", "20270102091320"}) {
    EXPECT_THAT(times_of({time}), ElementsAre("2027-01-02 09:13:20.000")) << time;
  }
  EXPECT_THAT(times_of({"02.01.2027 18:13"}, {.format = "%d.%m.%Y %H:%M", .zone = "+09:00"}),
              ElementsAre("2027-01-02 09:13:00.000"));
  EXPECT_THAT(times_of({"20270102"}), ElementsAre("2027-01-02 00:00:00.000"));
  EXPECT_THAT(times_of({"2.1.2027 09:13:20,25"}, {.format = "%d.%m.%Y %H:%M:%S,%f"}),
              ElementsAre("2027-01-02 09:13:20.250"));
  EXPECT_THAT(times_of({"1231 23:59"}, {.format = "%m%d %H:%M"}),
              ElementsAre("2026-12-31 23:59:00.000"));
}

TEST(Replay, TakesTheYearAndTheDayFromWhatCameBefore) {
  EXPECT_THAT(times_of({"Dec 31 23:59:59", "Jan  1 00:00:01"}),
              ElementsAre("2026-12-31 23:59:59.000", "2027-01-01 00:00:01.000"));
  EXPECT_THAT(
      times_of({"23:59:58", "00:00:01", "23:59:59"}),
      ElementsAre("2027-01-02 23:59:58.000", "2027-01-02 23:59:59.000", "2027-01-03 00:00:01.000"));
}

TEST(Replay, TellsTheRepeatedHourByItsNeighbours) {
  EXPECT_THAT(times_of({"2026-10-25 02:59:00", "2026-10-25 02:01:00"}, {.zone = "Europe/Berlin"}),
              ElementsAre("2026-10-25 00:59:00.000", "2026-10-25 01:01:00.000"));
}

TEST(Replay, CountsMidnightsForEachTableFromTheBannersDate) {
  Reading reading({.name = "table", .replay = {.column = "time", .zone = "UTC", .reorder = 1h}});
  reading
      .send(
          "Linux 6 (h) 03/28/16\n\n23:50:00 a\n23:59:00 1\n00:01:00 2\n\n23:50:00 b\n23:59:00 "
          "3\n00:01:00 4\n")
      .end();
  EXPECT_THAT(spelled(reading.times),
              ElementsAre("2016-03-28 23:59:00.000", "2016-03-28 23:59:00.000",
                          "2016-03-29 00:01:00.000", "2016-03-29 00:01:00.000"));
}

TEST(Replay, SortsWithinItsSpanAndHandlesLaterRecordsAtThePresent) {
  EXPECT_THAT(seconds(Reading(replay()).send(at_seconds({50, 10, 120, 11, 400, 5})).end()),
              ElementsAre(10, 11, 50, 120, 120, 400));
}

TEST(Replay, GivesAShuffledLogAsItsSortedCopy) {
  Dice dice(8);
  std::vector<int64_t> counts;
  for (int i = 0; i < 3000; ++i) counts.push_back(i / 3 + dice.below(119));
  Reading reading(replay());
  reading.send(at_seconds(counts)).end();
  std::ranges::sort(counts);
  EXPECT_EQ(seconds(reading), counts);
}

TEST(Replay, RefusesALoneLeapButFollowsARealGap) {
  const auto kept = [](const std::vector<int64_t>& counts) {
    return seconds(Reading(replay()).send(at_seconds(counts)).end());
  };
  EXPECT_THAT(kept({0, 9000, 1, 2}), ElementsAre(0, 1, 2));
  EXPECT_THAT(kept({9000, 0, 1}), ElementsAre(0, 1));
  EXPECT_THAT(kept({0, 1, 3'000'000'000}), ElementsAre(0, 1));
  EXPECT_THAT(kept({0, 9000, 9001, 90'000, 900'000}), ElementsAre(0, 9000, 9001, 90'000, 900'000));
  EXPECT_THAT(read_all(replay(), "t:soon\nother:1\nt:5\n"), ElementsAre("{'t':'5'}", "2 bad"));
}

TEST(Replay, OnALivePipeTheWallClockJudgesALoneLeap) {
  const auto in = [](Duration later) {
    return lines({std::to_string((start_time + later).time_since_epoch() / 1s)});
  };
  Reading reading(replay());
  reading.send(in(0s)).wait(2s).send(in(5h)).wait(2s).send(in(4s)).end();
  EXPECT_THAT(reading.times,
              ElementsAre(testing::Lt(start_time + 1min), testing::Lt(start_time + 1min)));
}

TEST(Replay, HoldsNothingForASecondOnAPipeAndLetsTheClockRunOn) {
  Reading reading(replay());
  EXPECT_THAT(reading.send(at_seconds({2})).wait(300ms).send(at_seconds({1})).wait(300ms).records,
              IsEmpty());
  EXPECT_THAT(seconds(reading.wait(300ms)), ElementsAre(1, 2));
  EXPECT_THAT(seconds(reading.wait(10s).send(at_seconds({3})).end()), ElementsAre(1, 2, 12));
}

}  // namespace
}  // namespace setsuna
