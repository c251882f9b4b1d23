#pragma once

#include "setsuna/base/clock.hpp"
#include "setsuna/base/varint.hpp"
#include "setsuna/record/key.hpp"

/// What tallies are saved as, beside the values of keys.
namespace setsuna {

/// The sign is the lowest bit.
inline void save_integer(std::string& out, int64_t integer) {
  append_varint(out, static_cast<uint64_t>(integer) << 1U ^ static_cast<uint64_t>(integer >> 63));
}

inline int64_t take_integer(std::string_view& saved) {
  const uint64_t bits = take_varint(saved);
  return static_cast<int64_t>(bits >> 1U ^ -(bits & 1U));
}

inline void save_time(std::string& out, Instant time) {
  save_integer(out, time.time_since_epoch().count());
}
inline Instant take_time(std::string_view& saved) { return Instant(Duration(take_integer(saved))); }

}  // namespace setsuna
