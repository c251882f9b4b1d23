#pragma once

#include "setsuna/base/clock.hpp"
#include "setsuna/record/key.hpp"

/// What tallies are saved as, beside the values of keys.
namespace setsuna {

/// Seven bits to a byte, low ones first, with the sign as the lowest.
inline void save_integer(std::string& out, int64_t integer) {
  uint64_t bits = static_cast<uint64_t>(integer) << 1U ^ static_cast<uint64_t>(integer >> 63);
  for (; bits >= 0x80; bits >>= 7U) out += static_cast<char>(bits | 0x80U);
  out += static_cast<char>(bits);
}

inline int64_t take_integer(std::string_view& saved) {
  uint64_t bits = 0;
  for (unsigned shift = 0, byte = 0x80; byte >= 0x80; shift += 7, saved.remove_prefix(1)) {
    byte = static_cast<uint8_t>(saved.at(0));
    bits |= uint64_t{byte & 0x7FU} << shift;
  }
  return static_cast<int64_t>(bits >> 1U ^ -(bits & 1U));
}

inline void save_time(std::string& out, Instant time) {
  save_integer(out, time.time_since_epoch().count());
}
inline Instant take_time(std::string_view& saved) { return Instant(Duration(take_integer(saved))); }

}  // namespace setsuna
