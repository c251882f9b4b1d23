#include "feeder.hpp"

#include <thread>

#include "setsuna/base/duration.hpp"

namespace setsuna {
namespace {

/// How often an idle engine frees what has expired and looks at the shared database.
constexpr Duration idle_interval = std::chrono::seconds(1);

/// While a replay's input is idle its clock runs on, but stays behind what the input may still
/// hold.
constexpr Duration replay_lag = std::chrono::seconds(2);

/// Waking the engine costs a sender more than its record does. So while batches come thick and
/// fast, it naps when it runs dry, and then takes what has gathered.
constexpr int busy_batches = 3;
constexpr std::chrono::microseconds nap{250};

/// How often it looks whether a full buffer has room again.
constexpr Duration room_interval{5};

/// A wait that takes this much longer than was asked for means that the process was stopped.
constexpr Duration oversleep{250};

}  // namespace

bool Feeder::step(Sources sources) {
  Ledger& ledger = engine_.ledger();
  if (sources == Sources::ending && ledger.is_failing()) ledger.break_promises();
  if (engine_.is_full() && sources == Sources::running) {
    hold_back();
    return false;
  }
  std::optional<Arrival> arrival = inbox_.try_pop();
  if (!arrival) {
    engine_.save(true);
    arrival = wait();
  }
  if (arrival) feed(std::move(*arrival));
  engine_.save(false);
  return arrival.has_value();
}

void Feeder::drain() {
  for (size_t left = inbox_.size(); left > 0; --left) step(Sources::ending);
}

void Feeder::hold_back() {
  engine_.save(true);
  const Duration unheld = steady_time() - inbox_.time_full();
  std::this_thread::sleep_for(room_interval);
  if (inbox_.size() > 0) stopped_ += steady_time() - inbox_.time_full() - unheld;
}

void Feeder::idle() {
  if (inbox_.size() > 0 && !engine_.is_full()) return;
  const auto time = now();
  if (!time) return;
  keep_pace(*time, inbox_.time_full());
  engine_.idle(*time);
}

Instant Feeder::present() {
  const ClockReading clock = read_clock();
  if (const Duration step = clock.step_since(boot_); step != Duration() && !replays_) {
    boot_ = clock.boot;
    engine_.follow_step(step);
    report(fmt::format(
        "the clock has been set {} by {}; rows keep their ages, and alerts their timers",
        step < Duration() ? "back" : "forward", format_duration(abs(step))));
  }
  return clock.time;
}

/// On the streams' clock, once that runs.
std::optional<Instant> Feeder::now() {
  if (!replays_) return present();
  return replay_start_ ? std::optional(*replay_start_ + steady_time() - replay_lag) : std::nullopt;
}

std::optional<Arrival> Feeder::wait() {
  if (in_this_millisecond_ >= busy_batches) std::this_thread::sleep_for(nap);
  Duration patience = idle_interval;
  if (const auto time = now(); time && engine_.due() < *time + patience)
    patience = std::max(engine_.due() - *time + Duration(1), Duration());
  if (const auto due = engine_.ledger().due())
    patience = std::clamp(*due - steady_time(), Duration(), patience);
  const Duration expected = steady_time() + patience;
  std::optional<Arrival> arrival = inbox_.pop(patience);
  if (const Duration late = steady_time() - expected; late > oversleep) stopped_ += late;
  return arrival;
}

void Feeder::feed(Arrival arrival) {
  const Instant time = present();
  keep_pace(time, arrival.held);
  for (Batch& batch : arrival.delivery.batches) {
    // It may have come before the clock was set back.
    if (!replays_) batch.change_times([&](Instant arrived) { return std::min(arrived, time); });
    feed(*arrival.source, std::move(batch));
  }
  for (state::Edit& edit : arrival.delivery.edits) arrival.source->notebook().edit(std::move(edit));
  if (!arrival.receipt) return;
  engine_.ledger().promise(std::move(*arrival.receipt));
  // Such a sender would wait through a nap.
  in_this_millisecond_ = 0;
}

void Feeder::feed(const Source& source, Batch batch) {
  const BatchView records = batch.view();
  const Instant first = records.time(0);
  const Instant last = records.time(records.size() - 1);
  in_this_millisecond_ = std::exchange(latest_, first) == first ? in_this_millisecond_ + 1 : 0;
  engine_.accept(source, std::move(batch));
  if (replays_) replay_start_ = last - steady_time();
}

/// A replay's records have their own times, however long they were kept waiting.
void Feeder::keep_pace(Instant time, Duration held) {
  held_ = std::max(held_, held);
  if (!replays_) engine_.set_pace(time, held_ + stopped_);
}

}  // namespace setsuna
