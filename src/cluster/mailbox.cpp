#include "mailbox.hpp"

#include "setsuna/base/text.hpp"

namespace setsuna::cluster {
namespace {

using Lock = std::unique_lock<std::mutex>;

/// In one round, so that heartbeats and other rollups are not kept waiting.
constexpr size_t enough_shares = 1000;
constexpr size_t enough_bytes = 4UL << 20;

}  // namespace

void Mailbox::offer(std::vector<Offer> offers) {
  const Lock lock(mutex_);
  if (link_ != Link::up) return;
  std::ranges::move(offers, std::back_inserter(offers_));
  is_busy_ = true;
  bell_->ring();
}

bool Mailbox::is_settled() const {
  const Lock lock(mutex_);
  return link_ == Link::up && !news_.wants_all_shares && !is_busy_ && has_found_none_due_;
}

void Mailbox::decide(const std::string& task, Decision decision) {
  const Lock lock(mutex_);
  decisions_[task] = unsent_decisions_[task] = std::move(decision);
  bell_->ring();
}

void Mailbox::set_tasks(std::vector<std::string> tasks) {
  const Lock lock(mutex_);
  if (!news_.wants_all_shares) tasks_ = std::move(tasks);
}

void Mailbox::release(bool is_done) {
  const Lock lock(mutex_);
  if (!is_done) lease_->tasks.clear();
  is_released_ = true;
  bell_->ring();
}

Pool::News Mailbox::take_news() {
  const Lock lock(mutex_);
  has_news_ = false;
  return std::exchange(news_, {});
}

bool Mailbox::catch_up(std::optional<Duration> horizon, Duration deadline) {
  Lock lock(mutex_);
  horizon_ = horizon;
  bell_->ring();
  const int64_t begun = rounds_;
  return changed_.wait_for(lock, deadline - steady_time(), [&] {
    return link_ == Link::down || last_whole_round_ > begun;
  }) && link_ == Link::up;
}

void Mailbox::start_anew() { reset(Link::up); }

void Mailbox::break_off() { reset(Link::down); }

void Mailbox::reset(Link link) {
  edition_.clear();
  const Lock lock(mutex_);
  link_ = link;
  has_found_none_due_ = false;
  offers_.clear();
  tasks_.clear();
  unsent_decisions_ = decisions_;
  news_.wants_all_shares = link == Link::up;
  if (is_busy_.exchange(false) || link == Link::up) has_news_ = true;
  changed_.notify_all();
}

Mailbox::Errands Mailbox::take_errands() {
  const Lock lock(mutex_);
  Errands errands{
      .decisions = std::exchange(unsent_decisions_, {}), .horizon = horizon_, .round = ++rounds_};
  for (size_t shares = 0, bytes = 0;
       !offers_.empty() && shares < enough_shares && bytes < enough_bytes; offers_.pop_front()) {
    for (const Share& share : errands.offers.emplace_back(std::move(offers_.front())).shares) {
      ++shares;
      bytes += share.totals.size();
    }
  }
  if (is_released_) errands.done = lease_;
  // Rows could lack the shares that are still to be stored.
  if ((!lease_ || is_released_) && offers_.empty()) errands.tasks = tasks_;
  return errands;
}

int64_t Mailbox::serve(Redis& redis) {
  if (Lock lock(mutex_); link_ != Link::up) {
    lock.unlock();
    start_anew();
  }
  const Errands errands = take_errands();
  std::optional<Decisions> decisions =
      exchange_decisions(redis, rollup_, errands.decisions, edition_);
  const auto [changed, outdated] = store(redis, rollup_, errands.offers);
  if (outdated > 0) {
    setbacks_.add(
        fmt::format("rollup {}: Redis has later totals of this node than it has itself, for {}, so "
                    "what it adds to those is hidden\n  its state has gone back, as by a backup or "
                    "a loss of power; stop it, and give it an empty state_dir",
                    rollup_, count_of(outdated, "group")));
  }
  if (errands.done) cluster::release(redis, rollup_, *errands.done);
  Lease lease =
      errands.tasks.empty() ? Lease() : claim(redis, rollup_, errands.tasks, errands.horizon);

  const Lock lock(mutex_);
  if (errands.done) {
    lease_.reset();
    is_released_ = false;
  }
  has_found_none_due_ = !lease.end.empty() && lease.claim.rows.empty();
  if (!lease.claim.rows.empty()) {
    news_.claim = std::exchange(lease.claim, {});
    lease_ = std::move(lease);
  }
  if (decisions) {
    for (const auto& [task, decision] : *decisions) {
      if (!unsent_decisions_.contains(task)) decisions_[task] = decision;
    }
    news_.decisions = std::move(decisions);
  }
  if (offers_.empty()) last_whole_round_ = errands.round;
  const bool has_finished = offers_.empty() && is_busy_.exchange(false);
  if (has_finished || news_.claim || news_.decisions) has_news_ = true;
  if (!offers_.empty()) bell_->ring();
  changed_.notify_all();
  return changed;
}

}  // namespace setsuna::cluster
