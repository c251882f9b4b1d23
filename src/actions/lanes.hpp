#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

namespace setsuna {

/// Lets workers do the jobs of one lane one after another, and those of different lanes side by
/// side. A job has a `lane` and `bytes()`.
template <typename Job>
class Lanes {
 public:
  explicit Lanes(size_t capacity_bytes) : capacity_(capacity_bytes) {}

  /// Gives the job back if its lane was free. Otherwise it is kept for the lane's worker, after
  /// waiting for room. One thread at a time.
  std::optional<Job> enter(Job job) {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [&] { return bytes_ < capacity_ || !waiting_.contains(*job.lane); });
    const auto [lane, was_free] = waiting_.try_emplace(*job.lane);
    if (was_free) return job;
    bytes_ += lane->second.emplace_back(std::move(job)).bytes();
    return std::nullopt;
  }

  /// The lane's next job. If it has none, it is free.
  std::optional<Job> next(const std::string& name) {
    const std::lock_guard lock(mutex_);
    has_room_.notify_all();
    const auto lane = waiting_.find(name);
    if (lane->second.empty()) {
      waiting_.erase(lane);
      return std::nullopt;
    }
    bytes_ -= lane->second.front().bytes();
    std::optional<Job> job(std::move(lane->second.front()));
    lane->second.pop_front();
    return job;
  }

 private:
  const size_t capacity_;
  std::mutex mutex_;
  std::condition_variable has_room_;
  /// By the lanes that are taken.
  std::unordered_map<std::string, std::deque<Job>> waiting_;
  size_t bytes_ = 0;
};

}  // namespace setsuna
