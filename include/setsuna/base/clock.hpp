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

struct ClockReading {
  /// By how much the clock has been set since a reading that had this `boot`, in any process. Zero
  /// for what is too little to matter.
  [[nodiscard]] Duration step_since(Instant earlier_boot) const;

  Instant time;
  /// When the machine started, going by that. It changes only when the clock is set.
  Instant boot;
};
ClockReading read_clock();

/// Moves a time along with a clock that is set. The two ends of time stay.
inline void follow_step(Instant& time, Duration step) {
  if (time != Instant::min() && time != Instant::max()) time += step;
}

}  // namespace setsuna
