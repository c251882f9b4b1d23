#pragma once

#include <functional>
#include <future>
#include <mutex>
#include <vector>

#include "setsuna/archive/archives.hpp"
#include "setsuna/base/stop_flag.hpp"
#include "setsuna/cluster/cluster.hpp"
#include "setsuna/rollup/rollup.hpp"
#include "setsuna/share/settings.hpp"
#include "setsuna/window/window.hpp"

namespace setsuna {

/// What any thread can see of a running process without waiting for the engine. A reload makes a
/// new one.
struct Exhibit {
  /// As its card has it, or would.
  struct Part {
    share::Profile profile;
    std::shared_ptr<const Counters> counters;
  };

  /// With its present counts.
  [[nodiscard]] cluster::Node describe_node() const;

  Instant started;
  std::vector<Part> parts;
  archive::Archives archives;
  /// Unless it stands alone.
  std::optional<share::Address> database;
  /// Those are not in the database.
  bool has_private_streams = false;
  /// Zero sets no limit.
  Duration query_timeout{};
  cluster::Node node;
  /// Null if it is in none. It lasts as long as the Control.
  const cluster::Cluster* cluster = nullptr;
};

/// A running process, as work that has been handed to the engine thread finds it.
class Desk {
 public:
  virtual ~Desk() = default;

  /// In the order of the file.
  [[nodiscard]] virtual std::vector<Rollup*> rollups() const = 0;
  [[nodiscard]] virtual Instant started() const = 0;
  /// On the streams' clock.
  [[nodiscard]] virtual Instant now() const = 0;
  [[nodiscard]] virtual std::vector<PinnedRows> private_streams() const = 0;
  /// See `write_dossier`. Throws Error if there is no such rule.
  [[nodiscard]] virtual std::string dossier(std::string_view rule) const = 0;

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

  /// Waits until it is done. Throws Error if it has, or if the process is ending, or, without
  /// doing it, once the engine is stalled.
  void run(Work work);

  [[nodiscard]] std::shared_ptr<const Exhibit> exhibit() const;
  /// Whether the engine has not come by for longer than this.
  [[nodiscard]] bool is_stalled() const { return steady_time() - last_turn_.load() > patience; }
  static constexpr Duration patience = std::chrono::seconds(10);

  // For the engine thread, between deliveries.
  void show(Exhibit exhibit);
  void serve(Desk& desk);
  void close();

 private:
  using Failure = std::optional<std::string>;
  using Errand = std::packaged_task<Failure(Desk&)>;

  std::function<void()> wake_;
  std::atomic<Duration> last_turn_ = steady_time();
  mutable std::mutex mutex_;
  std::shared_ptr<const Exhibit> exhibit_;
  std::vector<std::shared_ptr<Errand>> errands_;
  bool is_closed_ = false;
};

/// Lets people at a process, from a thread of its own.
class Attendant {
 public:
  virtual ~Attendant() = default;
  /// Returns where it listens. Throws Error.
  virtual Endpoint open() = 0;
  virtual void run(Control& control, const StopFlag& stop) = 0;
};

}  // namespace setsuna
