#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "setsuna/base/clock.hpp"

namespace setsuna {

/// Hands items between threads in order, and makes producers wait while it holds too many bytes.
template <typename Item>
class BoundedQueue {
 public:
  explicit BoundedQueue(size_t capacity_bytes) : capacity_(capacity_bytes) {}

  /// Waits for room; an item of any size fits in the end. Returns false if the queue was closed.
  bool push(Item item, size_t bytes) {
    std::unique_lock lock(mutex_);
    if (bytes_ >= capacity_) {
      if (waiting_++ == 0) full_since_ = steady_time();
      has_room_.wait(lock, [&] { return closed_ || half_empty(); });
      if (--waiting_ == 0) time_full_ += steady_time() - full_since_;
    }
    if (closed_) return false;
    items_.emplace_back(std::move(item), bytes);
    bytes_ += bytes;
    lock.unlock();
    has_item_.notify_one();
    return true;
  }

  /// Waits for an item. Gives none once the queue is closed and empty, or after `patience`.
  std::optional<Item> pop(std::optional<Duration> patience = std::nullopt) {
    std::unique_lock lock(mutex_);
    const auto ready = [&] { return closed_ || !items_.empty() || std::exchange(nudged_, false); };
    if (patience) {
      has_item_.wait_for(lock, *patience, ready);
    } else {
      has_item_.wait(lock, ready);
    }
    return take();
  }

  std::optional<Item> try_pop() {
    const std::lock_guard lock(mutex_);
    return take();
  }

  /// Ends one wait for an item early.
  void nudge() {
    const std::lock_guard lock(mutex_);
    nudged_ = true;
    has_item_.notify_one();
  }

  [[nodiscard]] size_t size() const {
    const std::lock_guard lock(mutex_);
    return items_.size();
  }

  /// Refuses further items. Those already queued can still be taken.
  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    has_item_.notify_all();
    has_room_.notify_all();
  }

  /// For how long in all it has kept some producer waiting.
  [[nodiscard]] Duration time_full() const {
    const std::lock_guard lock(mutex_);
    return waiting_ > 0 ? time_full_ + steady_time() - full_since_ : time_full_;
  }

 private:
  std::optional<Item> take() {
    if (items_.empty()) return std::nullopt;
    std::optional<Item> item(std::move(items_.front().first));
    bytes_ -= items_.front().second;
    items_.pop_front();
    if (half_empty()) has_room_.notify_all();
    return item;
  }

  // Producers sleep until there is room for many items, not wake for each one.
  [[nodiscard]] bool half_empty() const { return bytes_ <= capacity_ / 2; }

  const size_t capacity_;
  mutable std::mutex mutex_;
  std::condition_variable has_item_;
  std::condition_variable has_room_;
  std::deque<std::pair<Item, size_t>> items_;
  size_t bytes_ = 0;
  bool closed_ = false;
  bool nudged_ = false;
  int waiting_ = 0;
  Duration full_since_{};
  Duration time_full_{};
};

}  // namespace setsuna
