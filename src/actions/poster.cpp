#include "poster.hpp"

#include <fmt/core.h>

#include "kinds.hpp"
#include "setsuna/base/duration.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

using namespace std::chrono_literals;

constexpr Duration first_back_off = 250ms;
constexpr Duration longest_back_off = 30s;
/// One event that the receiver can never take must not keep back the others for good.
constexpr Duration event_patience = 10min;
/// How long the engine waits for a receiver to make room, and the exit for it to come back.
constexpr Duration room_patience = 2s;
constexpr Duration exit_patience = 5s;

bool may_pass(long status) {
  return status == 0 || status >= 500 || status == 408 || status == 429;
}

}  // namespace

size_t Poster::Queued::bytes() const { return std::max(least_event_bytes, body.capacity()); }

Poster::Poster(std::string place, HttpClient client, ActionCounters& counters,
               const Journal& journal)
    : place_(std::move(place)),
      client_(std::move(client)),
      counters_(counters),
      journal_(journal),
      losses_(fmt::format("events lost for {}", place_)) {}

void Poster::post(Letter letter) {
  Lock lock(mutex_);
  if (!thread_.joinable()) thread_ = std::thread(&Poster::work, this);
  if (queue_.empty() && !posting_) last_progress_ = steady_time();
  while (bytes_ >= waiting_event_bytes && !abandoned_) {
    const Duration patience = last_progress_ + room_patience - steady_time();
    if ((has_answered_ || problem_.empty()) && patience > 0ms) {
      changed_.wait_for(lock, patience);
    } else {
      give_up(take_oldest(), "its queue is full");
    }
  }
  bytes_ += queue_.emplace_back(Queued{std::move(letter)}).bytes();
  if (queue_.size() == 1) changed_.notify_all();
}

void Poster::work() {
  Lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return !queue_.empty() || closed_at_; });
    if (queue_.empty() || abandoned_) return;
    try_oldest(lock);
  }
}

void Poster::try_oldest(Lock& lock) {
  Queued letter = take_oldest();
  if (!letter.first_tried) letter.first_tried = steady_time();
  posting_ = true;
  lock.unlock();
  const HttpClient::Reply reply = client_.send({letter.body});
  lock.lock();
  posting_ = false;
  changed_.notify_all();

  if (!may_pass(reply.status)) {
    if (reply.is_good()) letter.outcome.tell(Outcome::State::succeeded);
    reply.is_good() ? counters_.succeeded.add() : give_up(letter, reply.problem);
    journal_.end(letter.entry);
    problem_.clear();
    has_answered_ = true;
    back_off_ = {};
    last_progress_ = steady_time();
    return;
  }
  letter.outcome.tell(Outcome::State::waiting, reply.problem);
  if (std::exchange(problem_, reply.problem).empty())
    setbacks_.add(fmt::format("{}: {}; trying again", place_, problem_));
  if (steady_time() - *letter.first_tried >= event_patience) {
    give_up(letter, fmt::format("{}, for {}", problem_, format_duration(event_patience)));
  } else {
    bytes_ += queue_.emplace_front(std::move(letter)).bytes();
  }
  back_off_ = std::clamp(2 * back_off_, first_back_off, longest_back_off);
  pause(lock, std::min(reply.retry_after, event_patience));
}

/// At the exit it backs off anew, and gives up on all if the receiver stays away.
void Poster::pause(Lock& lock, Duration asked_for) {
  const Duration earliest = steady_time() + asked_for;
  if (!closed_at_) {
    if (!changed_.wait_for(lock, std::max(back_off_, asked_for),
                           [&] { return closed_at_.has_value(); }))
      return;
    back_off_ = {};
  }
  const Duration wait = std::max(back_off_, earliest - steady_time());
  if (steady_time() + wait < std::max(*closed_at_, last_progress_) + exit_patience) {
    changed_.wait_for(lock, wait, [&] { return abandoned_; });
    return;
  }
  if (leaves_rest_) {
    report(fmt::format("{}: {}; it keeps {} for the next start", place_, problem_,
                       count_of(unsent(), "event")));
    while (!queue_.empty()) take_oldest();
  }
  while (!queue_.empty()) give_up(take_oldest(), problem_ + ", and its rule is ending");
  changed_.notify_all();
}

Poster::Queued Poster::take_oldest() {
  bytes_ -= queue_.front().bytes();
  Queued oldest = std::move(queue_.front());
  queue_.pop_front();
  return oldest;
}

void Poster::give_up(const Letter& letter, std::string_view why) {
  if (abandoned_) return;
  journal_.end(letter.entry);
  counters_.failed.add();
  letter.outcome.tell(Outcome::State::failed, why);
  losses_.add(fmt::format("{}: gave up on an event: {}\n  {}", place_, why, letter.summary));
}

void Poster::wait_for_all() {
  Lock lock(mutex_);
  closed_at_ = steady_time();
  changed_.notify_all();
  if (!changed_.wait_for(lock, room_patience, [&] { return abandoned_ || unsent() == 0; }))
    report(fmt::format("{}: waiting to send {}", place_, count_of(unsent(), "event")));
  lock.unlock();
  if (thread_.joinable()) thread_.join();
}

void Poster::hand_over() {
  Lock lock(mutex_);
  if (std::exchange(abandoned_, true)) return;
  closed_at_ = steady_time();
  changed_.notify_all();
  changed_.wait_for(lock, room_patience, [&] { return !posting_; });
}

void Poster::suspend() {
  const Lock lock(mutex_);
  leaves_rest_ = journal_.is_kept();
}

bool Poster::finish() {
  wait_for_all();
  losses_.summarize();
  return losses_.count() == 0;
}

void Poster::abandon() {
  const Lock lock(mutex_);
  if (!std::exchange(abandoned_, true) && unsent() > 0)
    report(fmt::format("{}: gave up on {}, as setsuna is ending", place_,
                       count_of(unsent(), "event")));
  closed_at_ = steady_time();
  changed_.notify_all();
}

}  // namespace setsuna
