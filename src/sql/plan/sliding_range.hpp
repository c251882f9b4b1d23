#pragma once

#include <optional>
#include <vector>

#include "expression.hpp"
#include "state.hpp"

namespace setsuna::sql {

/// Which rows of a stream a block of a query reads.
struct RangeSpec {
  /// C_TIME or PKEYIDX, against a value that does not depend on the row.
  struct Bound {
    ColumnId column;
    Relation relation;
    Node value;
  };

  const Window* stream;
  std::vector<Bound> bounds;
  /// Of the row's own columns.
  std::vector<Node> conditions;
  /// Only so many of the newest rows that pass.
  std::optional<int64_t> last;
};

/// Tells its subclass of each row that enters a range and, in the same order, of each that leaves.
/// It keeps no rows: two cursors walk the window, and the second reads each row again.
class SlidingRange : public State {
 public:
  void advance(const Moment& moment) override;
  void expire() override;

 protected:
  /// `own` is the stream of the moments' records.
  SlidingRange(Workspace& workspace, const RangeSpec& spec, const Window& own);

  virtual void enter(Row row) = 0;
  virtual void leave(Row row) = 0;
  virtual void clear() = 0;

  /// Clears, so that the next advance reads the window anew.
  void restart();

  [[nodiscard]] const Window& stream() const { return stream_; }
  RowFailure& failure() { return failure_; }

 private:
  struct Bound {
    Scalar value;
    ColumnTest test;
  };

  void update(std::vector<Bound>& bounds, const Moment& moment);
  static bool admit(std::vector<Bound>& bounds, Row row);
  void drop_oldest();

  const Window& stream_;
  RowFailure failure_;
  RowFilter filter_;
  std::vector<Bound> lower_bounds_;
  std::vector<Bound> upper_bounds_;
  int64_t most_members_;

  /// The members are the rows in [tail_, head_) that pass the filter.
  RowId tail_ = 0;
  RowId head_ = 0;
  int64_t members_ = 0;
  Window::Cursor tail_rows_{stream_};
  Window::Cursor head_rows_{stream_};
};

}  // namespace setsuna::sql
