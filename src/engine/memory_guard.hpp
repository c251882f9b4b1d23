#pragma once

#include "setsuna/base/report.hpp"
#include "setsuna/engine/pipeline.hpp"
#include "setsuna/record/segment_room.hpp"

namespace setsuna {

/// Keeps a run from exhausting memory. Engine thread only.
class MemoryGuard {
 public:
  explicit MemoryGuard(const Pipeline& pipeline);

  [[nodiscard]] SegmentRoom& room() { return room_; }
  /// Whether a daemon's sources have to wait for room. Any other run gets an Error instead.
  bool holds_back();
  /// From time to time. Throws Error if the system is about to end the process.
  void review();

 private:
  int64_t capacity_;
  bool can_wait_;
  SegmentRoom room_;
  Outages shortages_{"shortages of memory"};
};

}  // namespace setsuna
