#pragma once

#include <absl/container/flat_hash_set.h>

#include <deque>
#include <mutex>
#include <string_view>

namespace setsuna {

/// The last chunks that a source has taken, on any connection. Any thread may use it.
class SeenChunks {
 public:
  /// Returns whether it is new.
  bool add(std::string_view tag, std::string_view id) {
    const size_t hash = absl::Hash<std::pair<std::string_view, std::string_view>>()({tag, id});
    const std::lock_guard lock(mutex_);
    if (!hashes_.insert(hash).second) return false;
    order_.push_back(hash);
    if (order_.size() > most_chunks) {
      hashes_.erase(order_.front());
      order_.pop_front();
    }
    return true;
  }

 private:
  static constexpr size_t most_chunks = 1'000'000;

  std::mutex mutex_;
  absl::flat_hash_set<size_t> hashes_;
  std::deque<size_t> order_;
};

}  // namespace setsuna
