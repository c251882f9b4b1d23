#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>

#include "scripts.hpp"
#include "setsuna/base/report.hpp"

namespace setsuna::cluster {

/// Wakes the thread that talks to Redis.
class Bell {
 public:
  void ring() {
    const std::lock_guard lock(mutex_);
    has_rung_ = true;
    rung_.notify_all();
  }
  void wait(Duration patience) {
    std::unique_lock lock(mutex_);
    rung_.wait_for(lock, patience, [&] { return has_rung_; });
    has_rung_ = false;
  }

 private:
  std::mutex mutex_;
  std::condition_variable rung_;
  bool has_rung_ = false;
};

/// One rollup's pool: what lies between the engine and the thread that talks to Redis. While that
/// is away it drops what it is offered, as all will be offered again.
class Mailbox final : public Pool {
 public:
  Mailbox(std::string rollup, std::shared_ptr<Bell> bell)
      : rollup_(std::move(rollup)), bell_(std::move(bell)) {}

  void offer(std::vector<Offer> offers) override;
  [[nodiscard]] bool is_busy() const override { return is_busy_; }
  [[nodiscard]] bool is_settled() const override;
  void decide(const std::string& task, Decision decision) override;
  void set_tasks(std::vector<std::string> tasks) override;
  void release(bool is_done) override;
  [[nodiscard]] bool has_news() const override { return has_news_; }
  News take_news() override;
  bool catch_up(std::optional<Duration> horizon, Duration deadline) override;

  // For the other thread.

  /// Does a little of each thing that waits. Returns how many shares it has changed. Throws Error.
  int64_t serve(Redis& redis);
  /// Redis may have lost anything.
  void start_anew();
  /// The same, and it cannot be reached.
  void break_off();

 private:
  enum class Link { unknown, up, down };

  /// What one call of `serve` has to do.
  struct Errands {
    std::vector<Offer> offers;
    Decisions decisions;
    std::optional<Lease> done;
    /// Empty if it is to claim nothing.
    std::vector<std::string> tasks;
    std::optional<Duration> horizon;
    int64_t round;
  };

  Errands take_errands();
  void reset(Link link);

  const std::string rollup_;
  const std::shared_ptr<Bell> bell_;
  /// Of the decisions that were last fetched.
  std::string edition_;
  RepeatedFault setbacks_{"stores of outdated shares"};

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Link link_ = Link::unknown;
  std::deque<Offer> offers_;
  /// All that are known here, and those of them that Redis may lack.
  Decisions decisions_;
  Decisions unsent_decisions_;
  std::vector<std::string> tasks_;
  /// From its claim until it has been given back.
  std::optional<Lease> lease_;
  bool is_released_ = false;
  bool has_found_none_due_ = false;
  std::optional<Duration> horizon_;
  /// How many calls of `serve` have begun, and the last that has left nothing to store.
  int64_t rounds_ = 0;
  int64_t last_whole_round_ = 0;
  News news_;
  std::atomic<bool> has_news_ = false;
  std::atomic<bool> is_busy_ = false;
};

}  // namespace setsuna::cluster
