#include "setsuna/base/memory_use.hpp"

#include <unistd.h>

#include <fstream>

namespace setsuna {

MemoryUse memory_use() {
  int64_t mapped = 0;
  int64_t resident = 0;
  int64_t in_files = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident >> in_files;
  return {resident * getpagesize(), (resident - in_files) * getpagesize()};
}

}  // namespace setsuna
