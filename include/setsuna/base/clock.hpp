#pragma once

#include <chrono>

namespace setsuna {

using Duration = std::chrono::milliseconds;
using Instant = std::chrono::sys_time<Duration>;

/// The time of day. Only the edges of the program ask: everything else is handed an Instant.
inline Instant wall_time() {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

/// Time from an arbitrary start that never steps, for deadlines.
inline Duration steady_time() {
  return std::chrono::floor<Duration>(std::chrono::steady_clock::now().time_since_epoch());
}

}  // namespace setsuna
