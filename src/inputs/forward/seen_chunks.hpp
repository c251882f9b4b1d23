#pragma once

#include <absl/container/flat_hash_set.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <span>
#include <string_view>

#include "setsuna/state/store.hpp"

namespace setsuna {

/// The last chunks that a source has taken, on any connection. Any thread may use it.
class SeenChunks {
 public:
  using Id = uint64_t;
  static Id id_of(std::string_view tag, std::string_view chunk);

  void restore(const state::Notes& notes);

  /// If it is new: the note to save with its records. It is then on its way until `arrived`.
  std::optional<state::Edit> add(Id id);
  void arrived(std::span<const Id> ids);
  /// Until none of them is on its way.
  void wait_for(std::span<const Id> ids);

 private:
  static constexpr size_t most_chunks = 100'000;

  std::mutex mutex_;
  std::condition_variable some_arrived_;
  absl::flat_hash_set<Id> ids_;
  absl::flat_hash_set<Id> on_their_way_;
  std::deque<Id> order_;
  /// Of all that there have ever been.
  uint64_t count_ = 0;
};

}  // namespace setsuna
