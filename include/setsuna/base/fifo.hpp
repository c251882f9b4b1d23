#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace setsuna {

/// A queue in one piece of memory, and inside the object while it is short. There may be one for
/// each of a million keys, and a std::deque takes over 600 bytes for its first item.
template <typename Item>
class Fifo {
 public:
  [[nodiscard]] bool empty() const { return items_.empty(); }
  /// Oldest first. They last until the next change.
  [[nodiscard]] std::span<const Item> items() const { return {items_.data() + left_, size()}; }
  [[nodiscard]] const Item& front() const { return items_[left_]; }
  [[nodiscard]] const Item& back() const { return items_.back(); }

  void push_back(Item item) { items_.push_back(std::move(item)); }
  void pop_back() {
    items_.pop_back();
    if (size() == 0) clear();
  }
  void pop_front() {
    if (++left_ < size()) return;
    items_.erase(items_.begin(), items_.begin() + static_cast<int64_t>(std::exchange(left_, 0)));
    if (items_.capacity() > 8 * (size() + 1)) items_.shrink_to_fit();
  }
  void clear() {
    items_.clear();
    left_ = 0;
  }

 private:
  [[nodiscard]] size_t size() const { return items_.size() - left_; }

  absl::InlinedVector<Item, std::max<size_t>(2, 64 / sizeof(Item))> items_;
  /// So many of the first have left. They are moved over once they outnumber the others.
  size_t left_ = 0;
};

}  // namespace setsuna
