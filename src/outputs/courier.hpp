#pragma once

#include <future>

#include "destination.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/outputs/outbox.hpp"

namespace setsuna {

/// A thread that takes a buffer's chunks to a destination, in order, and tries each until it has
/// arrived or has been refused for good.
class Courier {
 public:
  /// All of it but the surroundings must outlive the courier.
  Courier(state::Buffer& buffer, Destination& destination, const BufferSettings& settings,
          Outbox::Surroundings surroundings, OutputCounters& counters);
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;
  /// Breaks off what it is sending.
  ~Courier();

  /// It will end when the buffer is empty, or at the next failure.
  void hurry();
  /// Returns whether it has ended.
  [[nodiscard]] bool wait_until(Duration deadline) const;

 private:
  /// How far it has come with a chunk.
  struct Trip {
    std::string chunk_id;
    state::Unframed content;
    int64_t records = 0;
    /// Runs of records that are yet to be sent, the next one last.
    std::vector<std::pair<int64_t, int64_t>> runs;
    /// Since the last run that arrived.
    int splits = 0;
    /// The runs that have been refused, as lines.
    std::string refused;
    int64_t refused_records = 0;
    std::string cause;
  };

  void work();
  void keep_up(Duration interval) const;
  void deliver(const state::Buffer::Chunk& chunk);
  void start_trip(const state::Buffer::Chunk& chunk);
  void send_next_run(const state::Buffer::Chunk& chunk);
  void set_aside();
  /// Returns whether to try again.
  bool pause_after(const std::exception& failure);

  state::Buffer& buffer_;
  Destination& destination_;
  const BufferSettings& settings_;
  const Outbox::Surroundings surroundings_;
  OutputCounters& counters_;
  const std::string name_ = destination_.name();

  Trip trip_;
  Duration back_off_{};
  Outages outages_{"failures of " + name_};
  RepeatedFault refusals_{"refusals by " + name_};
  StopFlag hurry_;
  StopFlag stop_;
  std::future<void> thread_;
  std::future<void> upkeep_;
};

}  // namespace setsuna
