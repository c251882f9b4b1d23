#pragma once

#include "alarm.hpp"
#include "setsuna/rules/insight.hpp"

namespace setsuna {

/// Picks the keys of most interest out of any number.
class KeyLister {
 public:
  explicit KeyLister(Instant now) : now_(now) {}

  /// Both last until `finish`.
  void add(std::string_view key, const Alarm& alarm);
  KeyStates finish();

 private:
  Instant now_;
  int64_t total_ = 0;
  /// By KeyState::Phase.
  std::array<std::vector<std::pair<std::string_view, const Alarm*>>, 4> picked_;
};

}  // namespace setsuna
