#pragma once

#include <optional>
#include <string>
#include <vector>

#include "program.hpp"
#include "setsuna/record/key.hpp"
#include "setsuna/window/column_test.hpp"

namespace setsuna::sql {

/// One value, computed by SQLite, and again only when what it depends on may have changed.
class Scalar {
 public:
  /// `:name` reads the moment's record, which is one of `stream`'s.
  Scalar(Workspace& workspace, const Node& expression, const Window& stream);

  /// Returns whether the value changed. Throws Error.
  bool update(const Moment& moment);
  [[nodiscard]] Value value() const { return value_.get(); }

 private:
  enum class Varies { never, with_time, always };

  /// A field of the record, which is read directly; or else the program.
  std::optional<ColumnId> field_;
  ColumnReader reader_;
  std::optional<Program> program_;
  Varies varies_ = Varies::never;
  std::optional<Instant> computed_at_;
  OwnedValue value_;
};

/// The newest row on which an expression failed. A scan would fail for as long as it read that row.
struct RowFailure {
  RowId row = -1;
  std::string message;
};

/// An expression of a row's columns and nothing else. A column or its `to_number` is read directly.
class RowValue {
 public:
  RowValue(Workspace& workspace, Node expression, const Window& stream, RowFailure& failure)
      : RowValue(workspace, std::move(expression), stream, &failure) {}
  /// With nowhere to note it, a failure gives 1.
  RowValue(Workspace& workspace, Node expression, const Window& stream, RowFailure* failure);

  /// Whether it needs no SQLite, and cannot fail.
  [[nodiscard]] bool is_direct() const { return !computed_; }

  /// A text lasts until the next call. A failure is noted, and gives NULL.
  Value of(Row row) {
    if (!column_) return computed_ ? compute(row) : constant_;
    const Value value = reader_.read(row, *column_);
    return as_number_ ? to_number(value) : value;
  }

 private:
  Value compute(Row row);

  std::optional<ColumnId> column_;
  bool as_number_ = false;
  ColumnReader reader_;
  Value constant_;
  std::optional<Scalar> computed_;
  RowFailure* failure_;
};

/// Such expressions as a key.
class RowKey {
 public:
  RowKey(Workspace& workspace, const std::vector<Node>& parts, const Window& stream,
         RowFailure& failure) {
    for (const Node& part : parts) parts_.emplace_back(workspace, part, stream, failure);
  }

  [[nodiscard]] bool is_direct() const { return std::ranges::all_of(parts_, &RowValue::is_direct); }

  /// It lasts until the next call.
  const std::string& of(Row row) {
    key_.clear();
    for (RowValue& part : parts_) append_key(key_, part.of(row));
    return key_;
  }

 private:
  std::vector<RowValue> parts_;
  std::string key_;
};

/// Conditions on a row's columns and nothing else. One that compares a column with a constant is
/// tested directly.
class RowFilter {
 public:
  /// With nowhere to note a failure, the row passes.
  RowFilter(Workspace& workspace, const std::vector<Node>& conditions, const Window& stream,
            RowFailure* failure);

  bool passes(Row row) {
    for (ColumnTest& test : tests_) {
      if (!test.passes(row)) return false;
    }
    return !others_ || !others_->of(row).is_null();
  }

 private:
  std::vector<ColumnTest> tests_;
  std::optional<RowValue> others_;
};

}  // namespace setsuna::sql
