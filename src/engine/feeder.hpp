#pragma once

#include "ledger.hpp"
#include "setsuna/engine/engine.hpp"
#include "source.hpp"

namespace setsuna {

/// Hands the engine its batches, and the time while there are none.
class Feeder {
 public:
  Feeder(Inbox& inbox, Engine& engine, bool replays)
      : inbox_(inbox), engine_(engine), replays_(replays) {}

  /// An ending source is not held back, however full the buffers are.
  enum class Sources { running, ending };

  /// Hands over one delivery, or waits a while for one, or for room. Returns whether it has handed
  /// one over.
  bool step(Sources sources);
  /// Hands over the batches that are waiting now.
  void drain();
  /// Lets the engine's time catch up, unless a batch is ready for it.
  void idle();
  /// The time of day. If the clock has been set, the engine is told of that first.
  Instant present();

 private:
  std::optional<Instant> now();
  std::optional<Arrival> wait();
  void hold_back();
  void feed(Arrival arrival);
  void feed(const Source& source, Batch batch);
  void keep_pace(Instant time, Duration held);

  Inbox& inbox_;
  Engine& engine_;
  bool replays_;
  Instant boot_ = read_clock().boot;
  int in_this_millisecond_ = 0;
  Instant latest_;
  /// In a replay: the last record's time, less the steady time at which it was handled.
  std::optional<Instant> replay_start_;
  Duration held_{};
  /// For how long else the engine has taken nothing that was sent.
  Duration stopped_{};
};

}  // namespace setsuna
