#pragma once

#include <string>
#include <string_view>

#include "setsuna/base/clock.hpp"

namespace setsuna {

/// A century, so that adding a duration to an Instant cannot overflow.
constexpr Duration max_duration = std::chrono::days(36'525);

/// Reads `90` (seconds), `500ms`, `1.5h` or `1h30m`. Throws Error.
Duration parse_duration(std::string_view text);

/// Writes a duration in the largest unit that keeps it whole.
std::string format_duration(Duration duration);

}  // namespace setsuna
