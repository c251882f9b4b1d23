#pragma once

#include <functional>
#include <thread>

#include "setsuna/base/stop_flag.hpp"

namespace setsuna {

/// Raises `stop` at SIGINT or SIGTERM, and exits the process at a second one. Make it before any
/// other thread, so that they all leave those signals to it.
class StopWatcher {
 public:
  /// With `watch_output`, it also raises `stop` when the reader of standard output goes away.
  StopWatcher(const StopFlag& stop, bool watch_output, std::function<void()> before_exit);
  StopWatcher(const StopWatcher&) = delete;
  StopWatcher& operator=(const StopWatcher&) = delete;
  ~StopWatcher();

 private:
  void watch(bool watch_output) const;

  const StopFlag& stop_;
  std::function<void()> before_exit_;
  Descriptor signals_;
  StopFlag done_;
  std::thread thread_;
};

}  // namespace setsuna
