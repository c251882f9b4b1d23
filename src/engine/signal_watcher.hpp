#pragma once

#include <functional>
#include <thread>

#include "setsuna/base/stop_flag.hpp"
#include "setsuna/rules/event.hpp"

namespace setsuna {

/// Reacts, on a thread of its own, to signals and to the reader of standard output going away. It
/// exits the process at a second SIGINT or SIGTERM. Make it before any other thread, so that they
/// leave those signals to it.
class SignalWatcher {
 public:
  struct Reactions {
    std::function<void()> stop;
    std::function<void(EventSink::Haste)> abandon;
    /// For SIGHUP. Without it, that signal is left alone.
    std::function<void()> reload;
  };

  explicit SignalWatcher(Reactions reactions);
  SignalWatcher(const SignalWatcher&) = delete;
  SignalWatcher& operator=(const SignalWatcher&) = delete;
  ~SignalWatcher();

 private:
  void watch() const;

  Reactions reactions_;
  Descriptor signals_;
  StopFlag done_;
  std::thread thread_;
};

}  // namespace setsuna
