#include "setsuna/base/clock.hpp"

#include <ctime>

namespace setsuna {
namespace {

using namespace std::chrono_literals;

constexpr Duration least_step = 50ms;

/// Unlike the steady clock, it runs on while the machine sleeps.
std::chrono::nanoseconds time_since_boot() {
  timespec time{};
  clock_gettime(CLOCK_BOOTTIME, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

Duration ClockReading::step_since(Instant earlier_boot) const {
  const Duration step = boot - earlier_boot;
  return std::chrono::abs(step) < least_step ? Duration() : step;
}

ClockReading read_clock() {
  while (true) {
    const auto before = time_since_boot();
    const auto time = std::chrono::system_clock::now();
    // A thread that was held up between the two would see a step.
    if (time_since_boot() - before < 1ms)
      return {std::chrono::floor<Duration>(time), std::chrono::floor<Duration>(time - before)};
  }
}

}  // namespace setsuna
