#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "journal.hpp"
#include "setsuna/base/counters.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/net/http_client.hpp"

namespace setsuna {

/// Posts events to one URL in order, from a thread of its own, and tries each again while that may
/// help.
class Poster {
 public:
  struct Letter {
    std::string body;
    /// What a report calls it.
    std::string summary;
    /// In the journal.
    std::string entry;
    Outcome outcome;
  };

  /// `place` is what reports call it.
  Poster(std::string place, HttpClient client, ActionCounters& counters, const Journal& journal);
  Poster(const Poster&) = delete;
  Poster& operator=(const Poster&) = delete;
  ~Poster() { wait_for_all(); }

  /// If the queue is full it waits while the receiver takes events, and otherwise gives up on the
  /// oldest.
  void post(Letter letter);

  /// Posts no more, and leaves the rest in the journal. It waits a little for a post under way.
  void hand_over();
  /// From now on, those that `finish` cannot post stay in the journal, if that is kept.
  void suspend();

  /// Waits for the events, but not long for a receiver that fails. Returns whether all arrived.
  bool finish();
  /// Posts no more, and says how many that leaves. Any thread may call it.
  void abandon();

 private:
  struct Queued : Letter {
    [[nodiscard]] size_t bytes() const;

    std::optional<Duration> first_tried;
  };
  using Lock = std::unique_lock<std::mutex>;

  [[nodiscard]] int64_t unsent() const { return std::ssize(queue_) + (posting_ ? 1 : 0); }
  void work();
  void try_oldest(Lock& lock);
  void pause(Lock& lock, Duration asked_for);
  Queued take_oldest();
  void give_up(const Letter& letter, std::string_view why);
  void wait_for_all();

  std::string place_;
  HttpClient client_;
  ActionCounters& counters_;
  const Journal& journal_;
  RepeatedFault losses_;
  RepeatedFault setbacks_{"webhook outages"};

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Queued> queue_;
  size_t bytes_ = 0;
  /// Of the last attempt; empty if that worked.
  std::string problem_;
  Duration back_off_{};
  /// On the steady clock: when the receiver last answered for good, or had nothing to answer.
  Duration last_progress_{};
  std::optional<Duration> closed_at_;
  bool has_answered_ = false;
  bool posting_ = false;
  bool leaves_rest_ = false;
  bool abandoned_ = false;

  std::thread thread_;
};

}  // namespace setsuna
