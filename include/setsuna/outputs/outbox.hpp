#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "setsuna/base/report.hpp"
#include "setsuna/share/notice.hpp"
#include "setsuna/state/buffer.hpp"

namespace setsuna {

class Courier;
class Destination;

struct BufferSettings {
  /// The name of its folder, if the user has chosen one.
  std::optional<std::string> id;
  Duration flush_interval = std::chrono::seconds(1);
  int64_t chunk_size = 8 << 20;
  int64_t limit = 1 << 30;
  bool drops_oldest = false;
  Duration longest_back_off = std::chrono::seconds(10);
};

/// Keeps records for one destination in a buffer, from which a thread sends them. Engine thread
/// only.
class Outbox {
 public:
  struct Surroundings {
    /// For what the destination refuses.
    std::filesystem::path refused;
    bool syncs;
  };

  Outbox(BufferSettings settings, std::unique_ptr<Destination> destination);
  Outbox(const Outbox&) = delete;
  Outbox& operator=(const Outbox&) = delete;
  ~Outbox();

  /// Its type and its destination, with no secret: `forward 10.0.0.1:24224`.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] const BufferSettings& settings() const { return settings_; }
  [[nodiscard]] share::Notice& notice() { return notice_; }

  /// Starts to send. The buffer must last until `close`.
  void open(state::Buffer& buffer, const Surroundings& surroundings);
  /// Null unless it is open.
  [[nodiscard]] state::Buffer* buffer() const { return buffer_; }
  /// If it is not open, as in a dry run, the records go nowhere.
  void add(const Batch& batch);

  /// Whether inputs must wait for it.
  [[nodiscard]] bool is_full() const;
  /// If it may, drops chunks until it is within its limit, and one at least if the `disk_is_full`.
  void make_room(bool disk_is_full);

  /// Sends what there is without waiting for more, until that fails.
  void hurry();
  /// After that. Returns whether it has sent all, or has failed, by a time on the steady clock.
  [[nodiscard]] bool wait_until(Duration deadline) const;
  /// Waits for the end of that, but not past a time on the steady clock.
  void close(Duration deadline);

 private:
  BufferSettings settings_;
  share::Notice notice_;
  std::unique_ptr<Destination> destination_;
  state::Buffer* buffer_ = nullptr;
  std::unique_ptr<Courier> courier_;
  RepeatedFault drops_{"dropped chunks"};
};

}  // namespace setsuna
