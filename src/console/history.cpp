#include "history.hpp"

#include "measures.hpp"
#include "setsuna/base/memory_use.hpp"

namespace setsuna {
namespace {

constexpr Duration interval = std::chrono::seconds(2);
constexpr size_t most_samples = 900;

}  // namespace

History::History(const Control& control, const StopFlag& stop)
    : thread_(std::async(std::launch::async, [this, &control, &stop] { follow(control, stop); })) {}

History::Sample History::read(const Survey& survey, Totals& totals) {
  Sample sample{wall_time(), {{"memory", static_cast<double>(memory_use().all)}}};
  for (const auto& [profile, counters, card] : survey.parts()) {
    for (const Role& role : roles()) {
      const std::string& title = profile.*role.title;
      for (const Measure& measure : title.empty() ? std::span<const Measure>() : role.measures) {
        const int64_t value = measure.read(counters);
        if (value == 0) continue;
        const std::string name = fmt::format("{}.{}", role.name, measure.name);
        if (measure.kind == Measure::Kind::total) {
          totals[{name, profile.pid, title}] += value;
        } else {
          sample.values[name] += static_cast<double>(value);
        }
      }
    }
  }
  return sample;
}

void History::follow(const Control& control, const StopFlag& stop) {
  Totals before;
  Instant boot = read_clock().boot;
  read(Survey(control.exhibit()), before);
  for (Duration last = steady_time(); !stop.is_raised(interval);) {
    Totals totals;
    const Survey survey(control.exhibit());
    Sample sample = read(survey, totals);
    const std::chrono::duration<double> elapsed = steady_time() - last;
    last = steady_time();
    for (const auto& [key, total] : totals) {
      // A part that a reload has replaced counts from zero.
      const int64_t rise = total >= before[key] ? total - before[key] : total;
      if (rise > 0) sample.values[std::get<0>(key)] += static_cast<double>(rise) / elapsed.count();
    }
    if (!survey.is_whole()) totals.merge(before);
    before = std::move(totals);
    const std::lock_guard lock(mutex_);
    const Duration step = read_clock().step_since(boot);
    boot += step;
    for (Sample& earlier : samples_) earlier.time += step;
    if (samples_.size() == most_samples) samples_.pop_front();
    samples_.push_back(std::move(sample));
  }
}

Json History::since(Instant time) const {
  Json list = Json::array();
  const std::lock_guard lock(mutex_);
  for (const Sample& sample : samples_) {
    if (sample.time > time) list.emplace_back(sample.values)["time"] = json_of(sample.time);
  }
  return list;
}

}  // namespace setsuna
