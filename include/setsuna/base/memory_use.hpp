#pragma once

#include <cstdint>

namespace setsuna {

/// The bytes that this process has in memory, or zeros if the system does not say.
struct MemoryUse {
  /// Without mapped files, and so without the shared database.
  int64_t own = 0;
  /// With that too: all that the system cannot drop and read again.
  int64_t held = 0;
  int64_t all = 0;
};
MemoryUse memory_use();

/// The machine's memory, or the limit of this process's control group if that is less.
int64_t memory_capacity();

}  // namespace setsuna
