#pragma once

#include <set>
#include <string>

#include "setsuna/base/stop_flag.hpp"

namespace setsuna {

/// Wakes a reader when files change. It misses some changes, such as those made by other machines.
class FileWatcher {
 public:
  struct News {
    /// By the numbers that `watch` gave.
    std::set<int> written;
    /// A name has appeared in a folder.
    bool has_names = false;
  };

  /// Throws Error.
  FileWatcher();

  int watch(const Descriptor& file);
  void forget(int number);
  void watch_folder(const std::string& path);
  /// For up to so many milliseconds.
  News wait(int timeout, const StopFlag& stop);

 private:
  Descriptor changes_;
};

}  // namespace setsuna
