#pragma once

#include <functional>
#include <future>
#include <mutex>
#include <vector>

#include "setsuna/base/stop_flag.hpp"
#include "setsuna/rollup/rollup.hpp"

namespace setsuna {

/// A running process, as work that has been handed to the engine thread finds it.
class Desk {
 public:
  virtual ~Desk() = default;

  /// In the order of the file.
  [[nodiscard]] virtual std::vector<Rollup*> rollups() const = 0;
  [[nodiscard]] virtual Instant started() const = 0;
  /// On the streams' clock.
  [[nodiscard]] virtual Instant now() const = 0;

  /// Saves what has been changed. Throws Error if that has to wait.
  virtual void commit() = 0;
  /// As SIGHUP does. It gives whether that has worked, or there is no file to read.
  virtual std::future<bool> reload_soon() = 0;
};

/// Hands work from other threads to the engine's.
class Control {
 public:
  using Work = std::function<void(Desk&)>;

  /// `wake` tells the engine thread that there is work.
  explicit Control(std::function<void()> wake) : wake_(std::move(wake)) {}

  /// Waits until it is done. Throws Error if it has, or if the process is ending.
  void run(Work work);

  // For the engine thread, between deliveries.
  void serve(Desk& desk);
  void close();

 private:
  using Failure = std::optional<std::string>;
  using Errand = std::packaged_task<Failure(Desk&)>;

  std::function<void()> wake_;
  std::mutex mutex_;
  std::vector<Errand> errands_;
  bool is_closed_ = false;
};

/// Lets people at a process, from a thread of its own.
class Attendant {
 public:
  virtual ~Attendant() = default;
  /// Throws Error.
  virtual void open() = 0;
  virtual void run(Control& control, const StopFlag& stop) = 0;
};

}  // namespace setsuna
