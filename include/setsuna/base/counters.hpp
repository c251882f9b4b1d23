#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <utility>

namespace setsuna {

/// A count that other threads and processes may read at any time.
class Counter {
 public:
  void add(int64_t count = 1) { value_.fetch_add(count, std::memory_order_relaxed); }
  /// Cheaper, for a counter that only one thread changes.
  void bump(int64_t count = 1) { value_.store(get() + count, std::memory_order_relaxed); }
  void set(int64_t count) { value_.store(count, std::memory_order_relaxed); }
  [[nodiscard]] int64_t get() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<int64_t> value_ = 0;
};

/// What became of each record that was received.
struct InputCounters {
  Counter accepted;
  /// By `-offset`.
  Counter skipped;
  /// A message that could not be read counts as one.
  Counter rejected;
};

struct StreamCounters {
  /// From this process.
  Counter records;
  // In its window, as of the last half second.
  Counter rows;
  Counter bytes;
};

struct RuleCounters {
  // Each of these stages counts some of the one before.
  Counter seen;
  Counter passed_triggers;
  Counter passed_queries;

  Counter failed_queries;
  Counter events;
  /// By a cooldown.
  Counter suppressed;
  /// How many keys are, at present.
  Counter firing;
};

struct ActionCounters {
  Counter succeeded;
  Counter failed;
  Counter timed_out;
};

/// What became of records on their way through the blocks.
struct RoutingCounters {
  /// By a filter that is meant to.
  Counter dropped;
  /// A filter could not do its work on them.
  Counter failed;
  Counter looped;
  /// No stream and no output had them.
  Counter unused;
};

/// What became of the records for one destination.
struct OutputCounters {
  Counter sent;
  Counter set_aside;
  Counter dropped;
  /// Attempts that have failed, and whether the last one has.
  Counter retries;
  Counter is_failing;
  Counter waiting_bytes;
};

struct RollupCounters {
  /// Those that some task has read, and of those the ones that a task could not count.
  Counter records;
  Counter late;
  Counter failed;
  Counter rows;
  // How many there are, and of groups those in memory at the last flush.
  Counter tasks;
  Counter groups;

  static constexpr std::array all{
      std::pair("tasks", &RollupCounters::tasks),     std::pair("groups", &RollupCounters::groups),
      std::pair("records", &RollupCounters::records), std::pair("late", &RollupCounters::late),
      std::pair("failed", &RollupCounters::failed),   std::pair("rows", &RollupCounters::rows)};
};

/// Different threads change the groups, so each has a cache line of its own.
struct Counters {
  alignas(64) InputCounters input;
  alignas(64) RuleCounters rule;
  StreamCounters stream;
  alignas(64) ActionCounters actions;
  RoutingCounters routing;
  RollupCounters rollup;
  alignas(64) OutputCounters output;
};

}  // namespace setsuna
