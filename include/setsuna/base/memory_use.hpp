#pragma once

#include <cstdint>

namespace setsuna {

/// The bytes that this process has in memory, or zeros if the system does not say.
struct MemoryUse {
  int64_t all;
  /// Without mapped files, and so without the shared database.
  int64_t own;
};
MemoryUse memory_use();

}  // namespace setsuna
