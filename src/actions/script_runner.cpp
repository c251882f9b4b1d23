#include "script_runner.hpp"

#include <csignal>

#include "setsuna/base/error.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {

size_t ScriptRunner::Job::bytes() const {
  return std::max(least_event_bytes, argument.capacity() + input.capacity());
}

ScriptRunner::ScriptRunner(Command command, int most_at_once, Duration timeout,
                           ActionCounters& counters, const Journal& journal)
    : command_(std::move(command)),
      most_at_once_(static_cast<size_t>(most_at_once)),
      timeout_(timeout.count() > 0 ? std::optional(timeout) : std::nullopt),
      counters_(counters),
      journal_(journal) {}

void ScriptRunner::run(Job job) {
  if (workers_.size() < most_at_once_) {
    workers_.emplace_back([this] {
      while (run_next()) {
      }
    });
  }
  const size_t bytes = job.bytes();
  queue_.push(std::move(job), bytes);
}

bool ScriptRunner::run_next() {
  std::unique_lock turn(turn_);
  std::optional<Job> job = queue_.pop();
  if (!job) return false;
  if (job->lane) job = lanes_.enter(std::move(*job));
  for (; job; job = job->lane ? lanes_.next(*job->lane) : std::nullopt) execute(*job, turn);
  return true;
}

void ScriptRunner::execute(const Job& job, std::unique_lock<std::mutex>& turn) {
  if (job.end_elsewhere.valid()) {
    if (turn) turn.unlock();
    return job.end_elsewhere.wait();
  }
  Command command = command_;
  command.words.push_back(job.argument);
  command.variables = job.variables;

  std::unique_lock running(running_mutex_);
  if (abandoned_ || is_handed_over_) return;
  ChildProcess::Ending ending;
  try {
    const auto run = running_.emplace(running_.end(), command, job);
    running.unlock();
    if (turn) turn.unlock();
    ending = run->child.wait(timeout_);
    running.lock();
    running_.erase(run);
  } catch (const Error& error) {
    all_started_ = false;
    ending.failure = error.what();
  }
  if (!ending.failure || !abandoned_) journal_.end(job.entry);
  running = {};
  job.outcome.tell(ending.failure ? Outcome::State::failed : Outcome::State::succeeded,
                   ending.failure.value_or(""));
  if (!ending.failure) {
    counters_.succeeded.add();
  } else if (!abandoned_) {
    (ending.timed_out ? counters_.timed_out : counters_.failed).add();
    failures_.add(fmt::format("-event: {} {}\n  for {}", command_.words[0], *ending.failure,
                              excerpt(job.argument)));
  }
}

void ScriptRunner::hand_over(EventSink::Running& running) {
  const std::lock_guard lock(running_mutex_);
  is_handed_over_ = true;
  for (const Run& run : running_) running.emplace(run.entry, run.end);
}

void ScriptRunner::wait_for_all() {
  queue_.close();
  for (std::thread& worker : workers_) worker.join();
  workers_.clear();
}

bool ScriptRunner::finish() {
  wait_for_all();
  failures_.summarize();
  return all_started_;
}

void ScriptRunner::abandon(bool end_running) {
  const std::lock_guard lock(running_mutex_);
  abandoned_ = true;
  queue_.close();
  if (!end_running) return;
  for (const Run& run : running_) run.child.signal(SIGTERM);
}

}  // namespace setsuna
