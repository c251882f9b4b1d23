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
  /// Whether a daemon's sources have to wait for room. Any other run gets an Error instead, as does
  /// one that the system is about to end.
  bool holds_back();

 private:
  void review();

  int64_t capacity_;
  bool can_wait_;
  SegmentRoom room_;
  Duration next_review_{};
  Outages shortages_{"shortages of memory"};
};

}  // namespace setsuna
