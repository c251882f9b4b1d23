#pragma once

#include <absl/time/time.h>

#include <optional>
#include <string>
#include <string_view>

#include "setsuna/base/clock.hpp"

namespace setsuna {

/// `Asia/Tokyo`, `UTC` or `+09:00`. Throws Error.
absl::TimeZone find_zone(std::string_view written);
/// The same, or else the machine's.
inline absl::TimeZone find_zone_or_local(const std::optional<std::string>& written) {
  return written ? find_zone(*written) : absl::LocalTimeZone();
}

inline Instant to_instant(absl::Time time) { return Instant(Duration(absl::ToUnixMillis(time))); }
inline absl::Time to_absl(Instant time) {
  return absl::FromUnixMillis(time.time_since_epoch().count());
}

}  // namespace setsuna
