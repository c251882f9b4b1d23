#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "journal.hpp"
#include "kinds.hpp"
#include "lanes.hpp"
#include "setsuna/base/bounded_queue.hpp"
#include "setsuna/base/child_process.hpp"
#include "setsuna/base/counters.hpp"
#include "setsuna/base/report.hpp"

namespace setsuna {

/// Runs one command once for each job, starting them in order and a few at a time.
class ScriptRunner {
 public:
  struct Job {
    [[nodiscard]] size_t bytes() const;

    /// Goes after the command's own arguments.
    std::string argument;
    std::string input;
    std::vector<std::string> variables;
    /// It starts only when the earlier jobs of this name have ended.
    std::optional<std::string> lane;
    /// In the journal.
    std::string entry;
    /// If another runner has started it. It then only keeps its place until it has ended.
    std::shared_future<void> end_elsewhere;
    Outcome outcome;
  };

  /// A `timeout` of zero sets no limit.
  ScriptRunner(Command command, int most_at_once, Duration timeout, ActionCounters& counters,
               const Journal& journal);
  ScriptRunner(const ScriptRunner&) = delete;
  ScriptRunner& operator=(const ScriptRunner&) = delete;
  ~ScriptRunner() { wait_for_all(); }

  /// Queues the job, and waits only if the queue is full.
  void run(Job job);

  /// Starts no more scripts, and adds those that run. Any thread may call it.
  void hand_over(EventSink::Running& running);

  /// Waits for all the jobs. Returns whether each one could be started.
  bool finish();

  /// Starts no more scripts and reports no more failures. Any thread may call it.
  void abandon(bool end_running);

 private:
  struct Run {
    Run(const Command& command, const Job& job) : child(command, job.input), entry(job.entry) {}

    ChildProcess child;
    std::string entry;
    /// It is never kept: those who wait are let go when the run is destroyed.
    std::promise<void> promise;
    std::shared_future<void> end = promise.get_future();
  };

  /// Returns false when there are no more jobs.
  bool run_next();
  /// Unlocks `turn`, if it is locked, once the script has started.
  void execute(const Job& job, std::unique_lock<std::mutex>& turn);
  void wait_for_all();

  const Command command_;
  const size_t most_at_once_;
  const std::optional<Duration> timeout_;
  ActionCounters& counters_;
  const Journal& journal_;
  BoundedQueue<Job> queue_{waiting_event_bytes};
  Lanes<Job> lanes_{waiting_event_bytes};
  RepeatedFault failures_{"failed scripts"};
  std::atomic<bool> all_started_ = true;

  /// Held from taking a job until its script has started, which keeps the order.
  std::mutex turn_;
  std::mutex running_mutex_;
  std::list<Run> running_;
  bool is_handed_over_ = false;
  std::atomic<bool> abandoned_ = false;

  std::vector<std::thread> workers_;
};

}  // namespace setsuna
