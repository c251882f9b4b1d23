#pragma once

#include <optional>

#include "setsuna/base/counters.hpp"
#include "setsuna/rules/event.hpp"
#include "setsuna/rules/settings.hpp"
#include "setsuna/state/store.hpp"

namespace setsuna {

/// Turns one key's matches and misses into events.
class Alarm {
 public:
  /// A pending key waits for `--for`.
  enum class Phase : uint8_t { quiet, pending, firing };

  /// What all of a rule's alarms share.
  struct Policy {
    Policy(const AlertSettings& alert, RuleCounters& rule_counters)
        : hold_for(alert.hold_for.value_or(Duration())),
          cooldown(alert.cooldown.value_or(Duration())),
          tells_changes(alert.tells_changes()),
          counters(rule_counters) {}

    /// Whether an event has a bearing on later ones.
    [[nodiscard]] bool has_memory() const { return tells_changes || cooldown > Duration(); }

    Duration hold_for;
    Duration cooldown;
    bool tells_changes;
    RuleCounters& counters;
  };

  struct News {
    Event::State state;
    int64_t suppressed;
  };

  std::optional<News> match(Instant now, const Policy& policy);
  /// The condition still holds, but that is no new match.
  std::optional<News> persist(Instant now, const Policy& policy);
  std::optional<News> miss(const Policy& policy);

  /// What has been told, and the cooldown. A wait for `--for` is not kept: nobody has watched
  /// since.
  [[nodiscard]] state::Note note() const;
  /// By the start of a note.
  void restore(const state::Note& note, Instant now, const Policy& policy);
  static constexpr size_t note_size = 3;

  void follow_step(Duration step) {
    setsuna::follow_step(ripe_at_, step);
    setsuna::follow_step(cool_at_, step);
  }

  [[nodiscard]] Phase phase() const { return phase_; }
  /// When `persist` would have news; the end of time for never.
  [[nodiscard]] Instant next_news(const Policy& policy) const;
  [[nodiscard]] Instant ripe_at() const { return ripe_at_; }
  [[nodiscard]] int64_t suppressed() const { return suppressed_; }
  [[nodiscard]] Instant cool_at() const { return cool_at_; }
  [[nodiscard]] bool has_untold_count() const { return suppressed_ > 0; }

 private:
  void suppress(const Policy& policy);

  /// When the pending phase ends, and when the cooldown does.
  Instant ripe_at_;
  Instant cool_at_ = Instant::min();
  int64_t suppressed_ = 0;
  Phase phase_ = Phase::quiet;
  /// Its `firing` has been sent.
  bool told_ = false;
};

}  // namespace setsuna
