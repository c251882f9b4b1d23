#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/node_hash_map.h>

#include <string>

#include "key_states.hpp"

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
    bool is_saved = false;
  };
  using Entry = std::pair<const std::string, Timed>;

  /// A State gives a text for its `note(Alarm::Phase)`.
  Alarms(state::Store& store, const std::string& owner) : notebook_(store, owner) {}

  void save(Entry& entry) {
    if (!notebook_.is_kept()) return;
    state::Note note = entry.second.alarm.note();
    note.push_back(entry.second.note(entry.second.alarm.phase()));
    notebook_.put(entry.first, std::move(note));
    entry.second.is_saved = true;
  }

  void save_counts() {
    if (!notebook_.is_kept()) return;
    for (Entry& entry : entries_) {
      if (entry.second.alarm.has_untold_count()) save(entry);
    }
  }

  /// Adds the keys that were saved, and calls `finish(Entry&, the State's note)` for each.
  template <typename Finish>
  void restore(Instant now, const Alarm::Policy& policy, const Finish& finish) {
    for (const auto& [key, note] : notebook_.read()) {
      Entry& entry = find_or_add(key);
      entry.second.alarm.restore(note, now, policy);
      entry.second.is_saved = true;
      finish(entry, note.at(Alarm::note_size));
    }
  }

  /// The clock has been set. `times` are the State's own.
  void follow_step(Duration step, std::initializer_list<Instant State::*> times) {
    timers_.clear();
    for (Entry& entry : entries_) {
      auto& [key, state] = entry;
      for (const auto time : times) setsuna::follow_step(state.*time, step);
      state.alarm.follow_step(step);
      if (state.wake_at != Instant::max()) timers_.emplace(state.wake_at += step, key);
      if (state.is_saved) save(entry);
    }
  }

  [[nodiscard]] size_t size() const { return entries_.size(); }

  void list(KeyLister& lister) const {
    for (const auto& [key, state] : entries_) lister.add(key, state.alarm);
  }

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
    if (entry.second.is_saved) notebook_.erase(entry.first);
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
  state::Notebook notebook_;
  absl::node_hash_map<std::string, Timed> entries_;
  absl::btree_set<std::pair<Instant, std::string_view>> timers_;
};

}  // namespace setsuna
