#include "setsuna/record/zone.hpp"

#include "setsuna/base/error.hpp"
#include "setsuna/record/timestamp.hpp"

namespace setsuna {

absl::TimeZone find_zone(std::string_view written) {
  const std::string name(written);
  if (const auto time = read_timestamp("1970-01-01 00:00" + name); time && time->offset) {
    return absl::FixedTimeZone(
        static_cast<int>(std::chrono::floor<std::chrono::seconds>(*time->offset).count()));
  }
  absl::TimeZone zone;
  if (absl::LoadTimeZone(name, &zone)) return zone;
  throw Error(
      "there is no zone {}\n  give a name such as Asia/Tokyo or UTC, or an offset such "
      "as +09:00",
      name);
}

}  // namespace setsuna
