#pragma once

#include <absl/time/time.h>

#include <string_view>

namespace setsuna {

/// `Asia/Tokyo`, `UTC` or `+09:00`. Throws Error.
absl::TimeZone find_zone(std::string_view written);

}  // namespace setsuna
