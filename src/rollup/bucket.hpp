#pragma once

#include <absl/container/inlined_vector.h>

#include <span>

#include "setsuna/aggregate/tally.hpp"
#include "setsuna/base/key_map.hpp"
#include "setsuna/record/batch.hpp"
#include "span.hpp"

namespace setsuna {

/// The totals that make one row.
struct Group {
  /// Of the newest record by its own time, if the task shows its fields.
  struct Last {
    Instant time = Instant::min();
    Batch record;
    /// It decides between equal times.
    Instant arrival;
    /// Its place in the batch that is being counted, until it has been copied from there.
    std::optional<uint32_t> index;
  };

  void prefetch() const {
    for (const auto& tally : tallies) __builtin_prefetch(tally.get());
  }

  int64_t records = 0;
  /// How often its bucket had been sent at its last change. It is yet to be sent while that stands.
  int64_t round = -1;
  bool is_unsaved = false;
  absl::InlinedVector<std::unique_ptr<Tally>, 2> tallies;
  std::unique_ptr<Last> last;
};

/// The groups of one app in one period, as far as they are in memory.
struct Bucket {
  using Entry = KeyMap<Group>::Entry;

  /// Fetches the groups of these hashes into the cache, each step for all before the next.
  void prefetch(std::span<const size_t> hashes) const {
    for (const size_t hash : hashes) groups.prefetch_slot(hash);
    for (const size_t hash : hashes) {
      if (const Entry* entry = groups.find_hash(hash)) KeyMap<Group>::prefetch(*entry);
    }
    for (const size_t hash : hashes) {
      if (const Entry* entry = groups.find_hash(hash)) entry->kept.prefetch();
    }
  }

  /// It has been sent.
  void end_round() {
    unsent = {};
    ++round;
    is_round_unsaved = true;
  }
  [[nodiscard]] Instant last_news() const { return std::max(changed, period.end); }

  /// The place of its span among the task's.
  size_t span;
  std::string app;
  Period period;

  KeyMap<Group> groups;
  std::vector<Entry*> unsent;
  std::vector<Entry*> unsaved;
  int64_t round = 0;
  Instant changed;

  /// The store may have groups that are not in memory.
  bool is_partial = false;
  /// The store has an earlier round.
  bool is_round_unsaved = false;
  /// The time under which the store lists it for purging.
  std::optional<Instant> listed;
};

}  // namespace setsuna
