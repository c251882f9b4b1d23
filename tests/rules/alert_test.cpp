#include <nlohmann/json.hpp>

#include <fstream>

#include "setsuna/record/timestamp.hpp"
#include "support/events.hpp"

namespace setsuna {
namespace {

using Language = Condition::Query::Language;

/// On the hour, so that timers tick at round times after it.
constexpr Duration hour_start = std::chrono::ceil<std::chrono::hours>(start_time) - start_time;

/// "0 a 95, 1.5 b 10": seconds, K and V.
std::vector<Arrival> timeline(const std::string& text) {
  std::vector<Arrival> records;
  for (const std::string& record : split(text, ",")) {
    const size_t space = record.find(' ');
    records.push_back(
        {hour_start + Duration(std::llround(std::stod(record) * 1000)), record.substr(space + 1)});
  }
  return records;
}

/// "0 firing a, 3 resolved a +2": seconds, the state, the key, and how many were suppressed.
std::string brief(const Texts& lines) {
  Texts events;
  for (const std::string& line : lines) {
    const auto event = nlohmann::json::parse(line);
    const Duration time =
        *parse_timestamp(event["time"].get<std::string>()) - start_time - hour_start;
    events.push_back(fmt::format("{} {}", std::chrono::duration<double>(time).count(),
                                 event["state"].get<std::string>()));
    if (!event["key"].is_null()) events.back() += " " + event["key"].get<std::string>();
    if (event["suppressed"] > 0) events.back() += " +" + event["suppressed"].dump();
  }
  return join(events, ", ");
}

OneLiner replay(Condition condition, AlertSettings alert, Duration window = 10min) {
  return {.input = {.records = {.replay = {.column = "time"}}},
          .window = window,
          .condition = std::move(condition),
          .alert = std::move(alert)};
}

/// They must not depend on how the records are batched.
std::string events(const OneLiner& pipeline, const std::string& records) {
  const Texts lines = printed(pipeline, timeline(records));
  EXPECT_EQ(printed(pipeline, timeline(records), 1000), lines);
  return brief(lines);
}

std::string high(AlertSettings alert, const std::string& records, Duration window = 10min) {
  return events(replay({{"V > 90"}}, std::move(alert), window), records);
}

Condition query(const std::string& text) { return {.queries = {{Language::sql, text}}}; }

TEST(OnChange, FiresOnceAndResolvesForEachKey) {
  EXPECT_EQ(high({.per = {"k"}, .on_change = true}, "0 a 95, 1 a 96, 2 a 97, 3 a 10, 4 b 99"),
            "0 firing a, 3 resolved a, 4 firing b");
  EXPECT_EQ(high({.on_change = true}, "0 a 1, 1 a 95, 2 b 10, 3 b 10, 4 a 95"),
            "1 firing, 2 resolved, 4 firing");
}

TEST(OnChange, TakesNoNoticeOfRecordsThatSayNothing) {
  EXPECT_EQ(high({.on_change = true}, "0 a 95, 1 a ~, 2 a 95, 3 a n/a"), "0 firing, 3 resolved");
  EXPECT_EQ(high({.where = {"K = a"}, .on_change = true}, "0 a 95, 1 b 10, 2 a 10, 3 b 99"),
            "0 firing, 2 resolved");
  EXPECT_EQ(events(replay({{"K = a", "V > 90"}}, {.on_change = true}), "0 a 95, 1 b ~, 2 b 95"),
            "0 firing, 2 resolved");
}

TEST(OnChange, ResolvesAKeyThatIsQuietForTheWindow) {
  EXPECT_EQ(high({.per = {"k"}, .on_change = true}, "0 a 95, 60 a 95, 200 b 1, 300 a 1", 1min),
            "0 firing a, 120 resolved a");
}

TEST(OnChange, AsksAgainAsTheWindowDrains) {
  const Condition burst =
      query("select 1 from pipe where k = :k and C_TIME > ago(10) having count(*) >= 3");
  EXPECT_EQ(events(replay(burst, {.per = {"k"}, .on_change = true}),
                   "0 a 1, 1 a 1, 2 a 1, 3 a 1, 99 b 1"),
            "2 firing a, 11 resolved a");
}

TEST(OnChange, AsksAgainForTheKeysOwnRecord) {
  const Condition jump = query(
      "select 1 from pipe where k = :k and PKEYIDX < :PKEYIDX and C_TIME > ago(20) "
      "having :v > 2 * avg(v)");
  EXPECT_EQ(
      events(replay(jump, {.per = {"k"}, .on_change = true}), "0 a 1, 1 a 3, 2 b 9, 5 b 9, 60 b 9"),
      "1 firing a, 20 resolved a");
}

TEST(Key, IsTheTextOfItsColumns) {
  EXPECT_EQ(high({.per = {"k", "v"}}, "0 a 95, 1 ~ 96"), "0 match a,95, 1 match ,96");
  EXPECT_EQ(high({.per = {"k"}, .on_change = true}, "0 7 95, 1 #7 95, 2 007 95"),
            "0 firing 7, 2 firing 007");
}

TEST(Cooldown, CountsWhatItKeepsBack) {
  EXPECT_EQ(high({.per = {"k"}, .cooldown = 10s},
                 "0 a 95, 1 a 95, 2 b 95, 3 a 1, 9 a 95, 10 a 95, 99 a 95"),
            "0 match a, 2 match b, 10 match a +2, 99 match a");
}

TEST(Cooldown, OutlastsTheWindow) {
  EXPECT_EQ(high({.per = {"k"}, .cooldown = 1h}, "0 a 95, 1800 a 95, 3600 a 95", 1s),
            "0 match a, 3600 match a +1");
}

TEST(Cooldown, KeepsItsCountUntilTheNextEvent) {
  EXPECT_EQ(high({.per = {"k"}, .cooldown = 1min}, "0 a 95, 1 a 95, 9000000 a 95"),
            "0 match a, 9000000 match a +1");
}

TEST(Cooldown, NeverSwallowsAResolvedNorALastingFiring) {
  const AlertSettings alert{.cooldown = 10s, .on_change = true};
  EXPECT_EQ(high(alert, "0 a 95, 1 a 1, 2 a 95, 3 a 1, 4 a 95, 12 a 1"),
            "0 firing, 1 resolved, 10 firing +1, 12 resolved");
}

TEST(For, WaitsForAnUnbrokenTime) {
  const std::string records = "0 a 95, 4 a 1, 5 a 95, 9 a 95, 10 a 95, 11 a 95, 12 a 1";
  EXPECT_EQ(high({.hold_for = 5s}, records), "10 match, 11 match");
  EXPECT_EQ(high({.hold_for = 5s, .on_change = true}, records), "10 firing, 12 resolved");
  EXPECT_EQ(high({.hold_for = 5s, .on_change = true}, "0 a 95, 5 a 1"), "");
}

TEST(For, FiresOnTimeWithNoRecordIfTheQueryStillHolds) {
  EXPECT_EQ(high({.hold_for = 5s, .on_change = true}, "0 a 95, 60 a 1"), "5 firing, 60 resolved");
  const Condition recent = query("select 1 from pipe where v > 90 and C_TIME > ago(3)");
  EXPECT_EQ(events(replay(recent, {.hold_for = 5s}), "0 a 95, 60 a 1"), "");
}

TEST(Every, MatchesEachRowAtEachTick) {
  const Condition busy =
      query("select k, count(*) from pipe where C_TIME > ago(10) group by k having count(*) > 1");
  const std::string records = "1 a 1, 2 a 1, 9 b 1, 10 b 1, 11 b 1, 12 b 1, 45 c 1";
  EXPECT_EQ(events(replay(busy, {.every = 10s}), records), "10 match, 10 match, 20 match");
  EXPECT_EQ(events(replay(busy, {.per = {"K"}, .on_change = true, .every = 10s}), records),
            "10 firing a, 10 firing b, 20 resolved a, 30 resolved b");
  EXPECT_EQ(events(replay(busy, {.per = {"K"}, .hold_for = 10s, .every = 10s}), records),
            "20 match b");
  EXPECT_EQ(events(replay(busy, {.cooldown = 5s, .every = 10s}), records), "10 match, 20 match +1");
}

TEST(Every, SkipsTheTicksOverAnEmptyWindow) {
  const OneLiner pipeline = replay(query("select count(*) from pipe"), {.every = 1s}, 2s);
  EXPECT_EQ(events(pipeline, "0 a 1, 999999999.5 a 1, 1000000000 a 1"),
            "0 match, 1 match, 2 match, 1000000000 match");
}

TEST(Every, StillEndsAWaitInAGap) {
  const Condition none = query("select 1 from pipe having count(*) = 0");
  EXPECT_EQ(events(replay(none, {.hold_for = 1min, .on_change = true, .every = 1s}, 2s),
                   "0 a 1, 9999 a 1"),
            "62 firing, 9999 resolved");
}

TEST(Absent, FiresOnceAndResolvesWithTheNextMatch) {
  EXPECT_EQ(
      high({.per = {"k"}, .absent = 10s}, "0 a 95, 0 b 95, 10 a 95, 15 b 1, 19 a 95, 25 b 95"),
      "10 firing b, 25 resolved b");
  EXPECT_EQ(high({.absent = 10s}, "0 a 1, 5000 a 95", 1s), "10 firing, 5000 resolved");
}

TEST(Absent, CountsAKeyThatNeverMatchesFromItsFirstRecord) {
  EXPECT_EQ(high({.per = {"k"}, .absent = 10s}, "0 ~ 95, 3 a 1, 6 a 1, 20 b 95"), "13 firing a");
}

TEST(Absent, ForgetsARetiredKeyButNotAnExpectedOne) {
  const std::string path = testing::TempDir() + "expected";
  std::ofstream(path) << "# web\nk\nc\n";
  EXPECT_EQ(high({.per = {"k"}, .absent = 10s, .expect = path, .forget = 1min},
                 "0 a 95, 99 a 95, 100 c 95"),
            "10 firing a, 10 firing c, 60 resolved a, 100 resolved c");
}

TEST(Absent, ObeysACooldown) {
  EXPECT_EQ(high({.cooldown = 1min, .absent = 10s}, "0 a 95, 15 a 95, 30 a 95, 100 a 95"),
            "10 firing, 15 resolved, 70 firing +1, 100 resolved");
}

TEST(Absent, KeepsTheCooldownOfAForgottenKey) {
  EXPECT_EQ(high({.per = {"k"}, .cooldown = 1h, .absent = 10s, .forget = 30s},
                 "0 a 95, 100 a 95, 4000 a 1, 4010 b 1"),
            "10 firing a, 30 resolved a, 4010 firing a +1");
}

TEST(Every, SkipsTheTicksThatALiveStreamHasMissed) {
  std::string output;
  Printer printer(Debug::off, [&](std::string_view lines) { output += lines; });
  const OneLiner pipeline{.condition = query("select 1 from pipe"),
                          .alert = {.every = 1s},
                          .process = {.standalone = true}};
  Engine engine(pipeline.describe(), printer);
  engine.start(start_time + hour_start);
  engine.accept(make_batch({"K", "V"}, timeline("0 a 1")));
  engine.set_pace(start_time + hour_start + 8s, 0s);
  engine.idle(start_time + hour_start + 9500ms);
  EXPECT_EQ(brief(split(output, "\n")), "0 match, 8 match, 9 match");
}

TEST(Absent, DoesNotCountTheTimeForWhichTheInputWasHeldBack) {
  std::string output;
  Printer printer(Debug::off, [&](std::string_view lines) { output += lines; });
  const OneLiner pipeline{.alert = {.per = {"k"}, .absent = 10s}, .process = {.standalone = true}};
  Engine engine(pipeline.describe(), printer);
  engine.start(start_time + hour_start);
  engine.accept(make_batch({"K", "V"}, timeline("1 a 1")));
  engine.set_pace(start_time, 30s);
  engine.accept(make_batch({"K", "V"}, timeline("1 b 1")));
  engine.idle(start_time + hour_start + 1min);
  EXPECT_EQ(brief(split(output, "\n")), "41 firing a, 41 firing b");
}

TEST(Alerts, RefuseWhatHasNoMeaning) {
  const Condition one = query("select k from pipe");
  const std::vector<std::tuple<Condition, AlertSettings, std::string>> cases{
      {one, {.every = 1s, .absent = 1s}, "choose one"},
      {{}, {.every = 1s}, "exactly one -query"},
      {{{"V > 1"}, one.queries}, {.every = 1s}, "-trigger has no meaning"},
      {query("select 1 from pipe where k = :k"), {.every = 1s}, ":k has no value"},
      {one, {.per = {"v"}, .every = 1s}, "result, which has no v"},
      {{}, {.per = {"kk"}}, "--per: stream pipe has no column kk"},
      {{}, {.hold_for = 1s, .absent = 1s}, "--for has no meaning"},
      {{}, {.absent = 1s, .expect = "f"}, "both --absent and --per"},
      {{}, {.per = {"k"}, .forget = 1s}, "both --absent and --per"},
      {{}, {.per = {"k"}, .absent = 2s, .forget = 2s}, "longer than --absent"},
      {{}, {.per = {"k"}, .absent = 2s, .expect = "/no/such"}, "--expect: cannot read /no/such"}};
  for (const auto& [condition, alert, message] : cases) {
    const OneLiner pipeline = replay(condition, alert);
    EXPECT_THAT(error_of([&] { printed(pipeline, timeline("0 a 1")); }), HasSubstr(message));
  }
}

TEST(Alerts, AlternateAndKeepTheirCooldownForRandomRecords) {
  for (int seed = 0; seed < 60; ++seed) {
    Dice dice(seed);
    Texts records;
    for (int i = 0, time = 0; i < 150; ++i) {
      time += dice.one_in(20) ? 30 : dice.below(3);
      records.push_back(
          fmt::format("{} {} {}", time, dice.pick({"a", "b"}), dice.pick({"1", "95", "95", "~"})));
    }
    AlertSettings alert{.per = {"k"}, .cooldown = dice.below(20) * 1s, .on_change = true};
    (dice.one_in(3) ? alert.absent : alert.hold_for) = (1 + dice.below(5)) * 1s;
    Condition condition =
        query("select 1 from pipe where k = :k and C_TIME > ago(4) having avg(v) > 50");
    condition.triggers = {"V > 0"};

    std::map<std::string, std::pair<std::string, Duration>> last;
    const Texts told = split(events(replay(condition, alert, 9s), join(records, ",")), ",");
    for (const std::string& event : told) {
      const Texts words = split(event, " ");
      auto& [state, fired] = last.try_emplace(words[2], "resolved", -1h).first->second;
      ASSERT_NE(std::exchange(state, words[1]), words[1]) << seed << ": " << event;
      if (state == "resolved") continue;
      const Duration time = std::stoi(words[0]) * 1s;
      ASSERT_GE(time - std::exchange(fired, time), alert.cooldown) << seed << ": " << event;
    }
    EXPECT_GT(told.size(), 2) << seed;
  }
}

}  // namespace
}  // namespace setsuna
