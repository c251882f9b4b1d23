#include "key_states.hpp"

#include "alert_key.hpp"

namespace setsuna {

using Phase = KeyState::Phase;

void KeyLister::add(std::string_view key, const Alarm& alarm) {
  Phase phase = alarm.cool_at() > now_ ? Phase::cooling : Phase::quiet;
  if (alarm.phase() == Alarm::Phase::pending) phase = Phase::pending;
  if (alarm.phase() == Alarm::Phase::firing) phase = Phase::firing;
  ++total_;
  auto& keys = picked_.at(static_cast<size_t>(phase));
  if (keys.size() < KeyStates::most_listed) keys.emplace_back(key, &alarm);
}

KeyStates KeyLister::finish() {
  KeyStates states{.total = total_};
  for (const Phase phase : {Phase::firing, Phase::pending, Phase::cooling, Phase::quiet}) {
    auto& keys = picked_.at(static_cast<size_t>(phase));
    keys.resize(std::min(keys.size(), KeyStates::most_listed - states.first.size()));
    for (const auto& [key, alarm] : keys) {
      const Instant until = phase == Phase::pending ? alarm->ripe_at() : alarm->cool_at();
      states.first.push_back(
          {"", phase, until > now_ ? std::optional(until) : std::nullopt, alarm->suppressed()});
      AlertKey::append_text(states.first.back().key, key);
    }
  }
  std::ranges::sort(states.first, {},
                    [](const KeyState& state) { return std::tie(state.phase, state.key); });
  return states;
}

}  // namespace setsuna
