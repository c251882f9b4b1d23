#pragma once

#include <deque>
#include <vector>

#include "range.hpp"

namespace setsuna::sql {

/// A range whose rows leave in the order of their arrival. It keeps no rows: two cursors walk the
/// window, and the second reads each row again.
class SlidingRange final : public Range {
 public:
  /// A limit by a key is not its job, and is ignored.
  SlidingRange(Workspace& workspace, const RangeSpec& spec, RowReceiver& receiver);

  void advance(const Moment& moment) override;
  void expire() override;
  void restart() override;
  RowFailure& failure() override { return failure_; }

 private:
  struct Bound {
    Scalar value;
    ColumnTest test;
  };

  void update(Bound& bound, const Moment& moment);
  static bool admit(std::vector<Bound>& bounds, Row row);
  void add(Row row);
  void drop_oldest();

  const Window& stream_;
  RowReceiver& receiver_;
  RowFailure failure_;
  RowFilter filter_;
  std::vector<Bound> lower_bounds_;
  std::vector<Bound> upper_bounds_;
  int64_t most_members_;
  /// The newest members, which an offset keeps from the receiver.
  size_t offset_;
  std::deque<Row> held_back_;

  /// The members are the rows in [tail_, head_) that pass the filter.
  RowId tail_ = 0;
  RowId head_ = 0;
  int64_t members_ = 0;
  Window::Cursor tail_rows_{stream_};
  Window::Cursor head_rows_{stream_};
};

}  // namespace setsuna::sql
