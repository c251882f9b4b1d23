#pragma once

#include <memory>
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

  /// Only so many of the rows that pass: the first by a key, or with no key the newest.
  struct Limit {
    /// With the offset.
    int64_t rows;
    /// So many of the first are left out.
    int64_t offset;
    std::optional<Node> key;
    bool descending;
  };

  const Window* stream;
  std::vector<Bound> bounds;
  /// Of the row's own columns.
  std::vector<Node> conditions;
  std::optional<Limit> limit;
  /// Its reader tests the conditions again, so a row on which one fails is simply let through.
  bool is_retested = false;
};

/// Is told of each row that enters a range and, in the same order, of each that leaves.
class RowReceiver {
 public:
  virtual ~RowReceiver() = default;
  virtual void enter(Row row) = 0;
  virtual void leave(Row row) = 0;
  /// All have left.
  virtual void clear() = 0;
};

/// Keeps a receiver's rows those of a RangeSpec.
class Range : public State {
 public:
  /// Clears the receiver, so that the next advance reads the window anew.
  virtual void restart() = 0;
  /// Where the receiver's own expressions note their failures.
  virtual RowFailure& failure() = 0;
};

std::unique_ptr<Range> make_range(Workspace& workspace, const RangeSpec& spec,
                                  RowReceiver& receiver);

}  // namespace setsuna::sql
