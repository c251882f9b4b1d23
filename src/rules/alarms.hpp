#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/node_hash_map.h>

#include <string>

#include "alarm.hpp"

namespace setsuna {

/// An alarm and a state for each key, and a time at which to look at it again.
///
/// A record mostly puts that time off. So that this costs nothing, a key may be woken too early,
/// and is then given its new time.
template <typename State>
class Alarms {
 public:
  struct Timed : State {
    Alarm alarm;
    Instant wake_at = Instant::max();
  };
  using Entry = std::pair<const std::string, Timed>;

  [[nodiscard]] size_t size() const { return entries_.size(); }

  Entry* find(const std::string& key) {
    const auto entry = entries_.find(key);
    return entry == entries_.end() ? nullptr : &*entry;
  }
  Entry& find_or_add(const std::string& key) { return *entries_.try_emplace(key).first; }

  /// Frees a quiet key, or has it woken when that may be possible. A running cooldown keeps it, and
  /// so does a count of suppressed events that is yet to be told: until the given time, and after
  /// that while keys are few.
  void release(Entry& entry, Instant now, Instant keep_count_until) {
    constexpr size_t few = 10'000;
    const Alarm& alarm = entry.second.alarm;
    if (alarm.cool_at() > now) return wake_by(entry, alarm.cool_at());
    if (alarm.has_untold_count() && keep_count_until > now) return wake_by(entry, keep_count_until);
    if (alarm.has_untold_count() && entries_.size() <= few)
      return wake_by(entry, now + std::chrono::days(30));
    timers_.erase({entry.second.wake_at, entry.first});
    entries_.erase(entries_.find(entry.first));
  }

  void wake_by(Entry& entry, Instant time) {
    if (time >= entry.second.wake_at) return;
    timers_.erase({std::exchange(entry.second.wake_at, time), entry.first});
    timers_.emplace(time, entry.first);
  }

  [[nodiscard]] Instant due() const {
    return timers_.empty() ? Instant::max() : timers_.begin()->first;
  }

  /// A key whose time has come, or null. It has no time any more.
  Entry* take_due(Instant now) {
    if (due() > now) return nullptr;
    Entry& entry = *entries_.find(std::string(timers_.begin()->second));
    timers_.erase(timers_.begin());
    entry.second.wake_at = Instant::max();
    return &entry;
  }

 private:
  absl::node_hash_map<std::string, Timed> entries_;
  absl::btree_set<std::pair<Instant, std::string_view>> timers_;
};

}  // namespace setsuna
