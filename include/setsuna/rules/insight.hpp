#pragma once

#include <deque>

#include "setsuna/record/json.hpp"
#include "setsuna/rules/event.hpp"

/// What a rule tells a person who wants to know why it has fired, or has not.
namespace setsuna {

/// A key that a rule has a state for.
struct KeyState {
  /// In the order of their interest. A pending key waits for `--for`, and a cooling one is quiet.
  enum class Phase { firing, pending, cooling, quiet };

  /// As an event has it.
  std::string key;
  Phase phase;
  /// When it has waited long enough, or else its cooldown ends, if that is yet to come.
  std::optional<Instant> until;
  int64_t suppressed;
};

struct KeyStates {
  static constexpr size_t most_listed = 1000;

  /// By phase, and then by key.
  std::vector<KeyState> first;
  int64_t total = 0;
};

struct PastEvent {
  Instant time;
  Event::State state;
  int64_t suppressed;
  // Each may be cut short.
  std::string key;
  std::string cause;
  std::string record;
  std::string rows;
  std::vector<Outcome> outcomes;
};

/// A rule's last events. In a flood it has only the first of each second, so that it costs little.
class RecentEvents {
 public:
  /// Returns where its actions' outcomes go, or null if it is left out.
  std::vector<Outcome>* note(const Event& event) {
    if (abs(event.time - second_start_) >= std::chrono::seconds(1)) {
      second_start_ = event.time;
      in_this_second_ = 0;
    }
    return ++in_this_second_ <= most ? &add(event).outcomes : nullptr;
  }

  /// Newest first.
  [[nodiscard]] const std::deque<PastEvent>& events() const { return events_; }

 private:
  static constexpr size_t most = 30;

  PastEvent& add(const Event& event);

  std::deque<PastEvent> events_;
  JsonRecordWriter records_;
  std::string json_;
  Instant second_start_;
  size_t in_this_second_ = 0;
};

}  // namespace setsuna
