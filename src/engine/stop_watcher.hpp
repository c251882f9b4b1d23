#pragma once

#include <functional>
#include <thread>

#include "setsuna/base/stop_flag.hpp"
#include "setsuna/rules/event.hpp"

namespace setsuna {

/// Raises `stop` at SIGINT or SIGTERM, or when the reader of standard output goes away, and exits
/// the process at a second signal. Make it before any other thread, so that they leave those
/// signals to it.
class StopWatcher {
 public:
  StopWatcher(const StopFlag& stop, std::function<void(EventSink::Haste)> abandon);
  StopWatcher(const StopWatcher&) = delete;
  StopWatcher& operator=(const StopWatcher&) = delete;
  ~StopWatcher();

 private:
  void watch() const;

  const StopFlag& stop_;
  std::function<void(EventSink::Haste)> abandon_;
  Descriptor signals_;
  StopFlag done_;
  std::thread thread_;
};

}  // namespace setsuna
