#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "setsuna/record/segment.hpp"

namespace setsuna {

/// Puts one writer's batches into a series of segments. Their times there stay on the clock as it
/// was at its start.
class SegmentWriter {
 public:
  /// Makes the next segment. `failures` says how many in a row have turned out to have no room.
  using Supply = std::function<std::shared_ptr<Segment>(size_t capacity, int failures)>;

  /// `window` is how long records are kept, which sets the size of segments.
  SegmentWriter(Duration window, Supply supply) : window_(window), supply_(std::move(supply)) {}

  void set_window(Duration window) { window_ = window; }
  /// The clock has been set.
  void follow_step(Duration step) { step_ += step; }
  /// A time as it would be written.
  [[nodiscard]] Instant own_time(Instant time) const { return time - step_; }

  PlacedBatch append(const Batch& batch);
  /// Writes the names alone, so that readers learn them before there is a record.
  void declare(const std::shared_ptr<const Columns>& columns);

  /// Moves on to a new segment if all the records of this one have expired, so that it can be
  /// freed.
  void expire(Instant now);
  /// Moves on to a new segment.
  void restart();

 private:
  std::optional<BatchView> write(const std::shared_ptr<const Columns>& columns,
                                 std::optional<BatchView> batch);
  bool write_names(const std::shared_ptr<const Columns>& columns);

  Duration window_;
  Supply supply_;
  std::shared_ptr<Segment> segment_;
  /// The last names written to it.
  std::shared_ptr<const Columns> columns_;
  size_t capacity_ = 0;
  Instant started_;
  Duration step_{};
};

/// Reads what a SegmentWriter has published, in any process.
class SegmentReader {
 public:
  /// The writer has finished with each segment before it.
  void add(std::shared_ptr<const Segment> segment) { segments_.push_back(std::move(segment)); }

  /// See PlacedBatch.
  void set_step(Duration step) { step_ = step; }

  /// The first time of the next batch, if there is one yet. Throws Error if the segment is damaged.
  std::optional<Instant> peek();
  /// Takes that batch.
  PlacedBatch take();

  /// The last names read; null before the first.
  [[nodiscard]] const std::shared_ptr<const Columns>& columns() const { return columns_; }

 private:
  std::deque<std::shared_ptr<const Segment>> segments_;
  size_t offset_ = 0;
  /// The batch there has been found sound.
  bool is_checked_ = false;
  Duration step_{};
  std::shared_ptr<const Columns> columns_;
};

}  // namespace setsuna
