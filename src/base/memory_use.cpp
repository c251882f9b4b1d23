#include "setsuna/base/memory_use.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "setsuna/base/text.hpp"

namespace setsuna {

MemoryUse memory_use() {
  std::ifstream status("/proc/self/status");
  MemoryUse use;
  for (std::string line; std::getline(status, line);) {
    if (!line.starts_with("Rss")) continue;
    const int64_t bytes = std::stoll(line.substr(line.find(':') + 1)) << 10;
    use.all += bytes;
    if (!line.starts_with("RssFile")) use.held += bytes;
    if (line.starts_with("RssAnon")) use.own += bytes;
  }
  return use;
}

int64_t memory_capacity() {
  int64_t least = sysconf(_SC_PHYS_PAGES) * getpagesize();
  std::ifstream groups("/proc/self/cgroup");
  // A line is ID:CONTROLLERS:PATH, and has no controllers in version 2.
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    if (!controllers.empty() && controllers != "memory") continue;
    std::filesystem::path folder = "/sys/fs/cgroup/" + controllers;
    for (const std::filesystem::path& step : std::filesystem::path("." + path)) {
      folder /= step;
      std::ifstream file(folder / (controllers.empty() ? "memory.max" : "memory.limit_in_bytes"));
      if (int64_t limit = 0; file >> limit) least = std::min(least, limit);
    }
  }
  return least;
}

}  // namespace setsuna
