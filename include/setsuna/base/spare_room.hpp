#pragma once

#include <string>

namespace setsuna {

/// What a buffer that is used again may keep. An idle connection should not cost what its largest
/// message did.
constexpr size_t most_spare_bytes = 1UL << 20;

inline void give_back_spare_room(std::string& buffer) {
  if (buffer.capacity() > 2 * buffer.size() + most_spare_bytes) buffer.shrink_to_fit();
}

}  // namespace setsuna
