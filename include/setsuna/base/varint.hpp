#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "setsuna/base/error.hpp"

/// Seven bits to a byte, low ones first.
namespace setsuna {

inline void append_varint(std::string& out, uint64_t bits) {
  for (; bits >= 0x80; bits >>= 7U) out += static_cast<char>(bits | 0x80U);
  out += static_cast<char>(bits);
}

/// Throws Error if the bytes start with none.
inline uint64_t take_varint(std::string_view& bytes) {
  uint64_t bits = 0;
  for (unsigned shift = 0, byte = 0x80; byte >= 0x80; shift += 7, bytes.remove_prefix(1)) {
    if (bytes.empty() || shift >= 64) throw Error("a number in it is damaged");
    byte = static_cast<uint8_t>(bytes.front());
    bits |= uint64_t{byte & 0x7FU} << shift;
  }
  return bits;
}

}  // namespace setsuna
