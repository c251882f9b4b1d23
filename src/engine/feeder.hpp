#pragma once

#include "setsuna/engine/engine.hpp"
#include "source.hpp"

namespace setsuna {

/// Hands the engine its batches, and the time while there are none.
class Feeder {
 public:
  Feeder(Inbox& inbox, Engine& engine, bool replays)
      : inbox_(inbox), engine_(engine), replays_(replays) {}

  /// Hands over one batch, or waits a while for one. Returns whether there was one.
  bool step();
  /// Hands over the batches that are waiting now.
  void drain();
  /// Lets the engine's time catch up, as no batch has come.
  void idle();

 private:
  [[nodiscard]] std::optional<Instant> now() const;
  std::optional<Arrival> wait();
  void feed(Arrival arrival);
  void keep_pace(Duration held);

  Inbox& inbox_;
  Engine& engine_;
  bool replays_;
  int in_this_millisecond_ = 0;
  Instant latest_;
  /// In a replay: the last record's time, less the steady time at which it was handled.
  std::optional<Instant> replay_start_;
  Duration held_{};
  Duration stopped_{};
};

}  // namespace setsuna
