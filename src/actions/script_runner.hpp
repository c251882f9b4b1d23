#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "setsuna/base/bounded_queue.hpp"
#include "setsuna/base/child_process.hpp"
#include "setsuna/base/counters.hpp"
#include "setsuna/base/report.hpp"

namespace setsuna {

/// Runs one command once for each job, starting them in order and a few at a time.
class ScriptRunner {
 public:
  struct Job {
    /// Goes after the command's own arguments.
    std::string argument;
    std::string input;
  };

  /// A `timeout` of zero sets no limit.
  ScriptRunner(Command command, int most_at_once, Duration timeout, ActionCounters& counters);
  ScriptRunner(const ScriptRunner&) = delete;
  ScriptRunner& operator=(const ScriptRunner&) = delete;
  ~ScriptRunner() { wait_for_all(); }

  /// Queues the job, and waits only if the queue is full.
  void run(Job job);

  /// Waits for all the jobs. Returns whether each one could be started.
  bool finish();

  /// Starts no more scripts and reports no more failures. Any thread may call it.
  void abandon(bool end_running);

 private:
  static constexpr size_t queue_bytes = 16UL << 20;
  /// All that is queued must be run before an exit, so a small job counts for more than its bytes.
  static constexpr size_t least_job_bytes = 1024;

  /// Returns false when there are no more jobs.
  bool run_next();
  void wait_for_all();

  const Command command_;
  const size_t most_at_once_;
  const std::optional<Duration> timeout_;
  ActionCounters& counters_;
  BoundedQueue<Job> queue_{queue_bytes};
  RepeatedFault failures_{"failed scripts"};
  std::atomic<bool> all_started_ = true;

  /// Held from taking a job until its script has started, which keeps the order.
  std::mutex turn_;
  std::mutex running_mutex_;
  std::list<ChildProcess> running_;
  std::atomic<bool> abandoned_ = false;

  std::vector<std::thread> workers_;
};

}  // namespace setsuna
