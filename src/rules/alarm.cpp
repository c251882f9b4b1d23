#include "alarm.hpp"

namespace setsuna {

std::optional<Alarm::News> Alarm::match(Instant now, const Policy& policy) {
  if (phase_ == Phase::quiet) {
    phase_ = Phase::pending;
    ripe_at_ = now + policy.hold_for;
  }
  if (phase_ == Phase::pending) {
    if (now < ripe_at_) return std::nullopt;
    phase_ = Phase::firing;
    policy.counters.firing.bump();
  }
  if (told_) return std::nullopt;
  if (now < cool_at_) {
    // A `firing` is only put off: it is lost if the key resolves before the cooldown ends.
    if (!policy.tells_changes) suppress(policy);
    return std::nullopt;
  }
  cool_at_ = now + policy.cooldown;
  told_ = policy.tells_changes;
  return News{told_ ? Event::State::firing : Event::State::match, std::exchange(suppressed_, 0)};
}

std::optional<Alarm::News> Alarm::persist(Instant now, const Policy& policy) {
  return now >= next_news(policy) ? match(now, policy) : std::nullopt;
}

std::optional<Alarm::News> Alarm::miss(const Policy& policy) {
  if (std::exchange(phase_, Phase::quiet) != Phase::firing) return std::nullopt;
  policy.counters.firing.bump(-1);
  if (std::exchange(told_, false)) return News{Event::State::resolved, 0};
  if (policy.tells_changes) suppress(policy);
  return std::nullopt;
}

Instant Alarm::next_news(const Policy& policy) const {
  if (phase_ == Phase::pending) return ripe_at_;
  return phase_ == Phase::firing && policy.tells_changes && !told_ ? cool_at_ : Instant::max();
}

state::Note Alarm::note() const {
  return {told_ ? "firing" : "", std::to_string(cool_at_.time_since_epoch().count()),
          std::to_string(suppressed_)};
}

void Alarm::restore(const state::Note& note, Instant now, const Policy& policy) {
  told_ = policy.tells_changes && !note.at(0).empty();
  cool_at_ = std::min(Instant(Duration(std::stoll(note.at(1)))), now + policy.cooldown);
  suppressed_ = std::stoll(note.at(2));
  if (!told_) return;
  phase_ = Phase::firing;
  policy.counters.firing.bump();
}

void Alarm::suppress(const Policy& policy) {
  ++suppressed_;
  policy.counters.suppressed.bump();
}

}  // namespace setsuna
