#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <queue>
#include <set>
#include <utility>
#include <vector>

namespace setsuna {

/// The best `count` of entries that leave in the order they came. An entry behind `count` newer
/// ones can never lead again, so it is forgotten, and memory follows `count` and not the window.
///
/// `Better` is a strict total order, and `Entry::arrival` is a number that rises.
template <typename Entry, typename Better>
class Leaders {
 public:
  Leaders(size_t count, Better better) : count_(count), entries_(std::move(better)) {}

  void add(Entry entry) {
    entries_.insert(std::move(entry));
    if (entries_.size() > 2 * std::max(count_, survivors_) + slack) forget_beaten();
  }
  void remove(const Entry& oldest) { entries_.erase(oldest); }
  void clear() { entries_.clear(); }

  /// Best first. The first `count` are the leaders; there may be more.
  [[nodiscard]] const std::set<Entry, Better>& entries() const { return entries_; }

 private:
  static constexpr size_t slack = 16;

  void forget_beaten() {
    std::priority_queue<int64_t, std::vector<int64_t>, std::greater<>> newest;
    for (auto entry = entries_.begin(); entry != entries_.end();) {
      newest.push(entry->arrival);
      const bool beaten = newest.size() > count_ && newest.top() == entry->arrival;
      if (newest.size() > count_) newest.pop();
      entry = beaten ? entries_.erase(entry) : std::next(entry);
    }
    survivors_ = entries_.size();
  }

  size_t count_;
  size_t survivors_ = 0;
  std::set<Entry, Better> entries_;
};

}  // namespace setsuna
