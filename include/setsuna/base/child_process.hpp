#pragma once

#include <unistd.h>

#include <optional>
#include <string>
#include <string_view>

#include "setsuna/base/clock.hpp"
#include "setsuna/base/command.hpp"
#include "setsuna/base/stop_flag.hpp"

namespace setsuna {

/// A running program. It has our stderr, none of our other descriptors, and a process
/// group of its own, so that Ctrl-C lets it finish and a time-out reaches all that it started.
class ChildProcess {
 public:
  struct Ending {
    /// What went wrong, if anything did.
    std::optional<std::string> failure;
    bool timed_out = false;
  };

  /// Starts `command`, which reads `input` as a file: it may read late, or never. Throws Error.
  ChildProcess(const Command& command, std::string_view input, int output = STDOUT_FILENO);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Waits for the end, and ends it after `timeout` or once `stop` is raised.
  [[nodiscard]] Ending wait(std::optional<Duration> timeout, const StopFlag* stop = nullptr) const;

  /// Signals the whole group. Any thread may call it while this object lives.
  void signal(int number) const;

 private:
  pid_t id_ = 0;
};

}  // namespace setsuna
