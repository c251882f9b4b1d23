#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/node_hash_map.h>

#include <string>

#include "setsuna/base/clock.hpp"

namespace setsuna {

/// A state for each key, and a time at which to look at it again.
///
/// A record mostly puts that time off. So that this costs nothing, a key may be woken too early,
/// and is then given its new time.
template <typename State>
class TimedKeys {
 public:
  struct Timed : State {
    Instant wake_at = Instant::max();
  };
  using Entry = std::pair<const std::string, Timed>;

  Entry* find(const std::string& key) {
    const auto entry = entries_.find(key);
    return entry == entries_.end() ? nullptr : &*entry;
  }
  Entry& find_or_add(const std::string& key) { return *entries_.try_emplace(key).first; }

  void erase(Entry& entry) {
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
