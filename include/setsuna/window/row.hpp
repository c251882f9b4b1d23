#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "setsuna/record/batch.hpp"
#include "setsuna/record/timestamp.hpp"

namespace setsuna {

/// A row's PKEYIDX: its place among all the rows that its stream has had.
using RowId = int64_t;

/// The position of a name in a stream's columns, or one of the two built-in columns.
using ColumnId = int;
constexpr ColumnId row_id_column = -1;
constexpr ColumnId time_column = -2;

/// Where the columns of a stream stand in batches with these names.
struct Layout {
  static constexpr size_t absent = SIZE_MAX;

  std::shared_ptr<const Columns> names;
  /// By ColumnId. Columns that the stream gained later are past its end.
  std::vector<size_t> places;
};

struct StoredBatch {
  BatchView view;
  const Layout* layout;
  RowId first;
  /// The window's time when the batch came. Its rows are no older, so times never go back.
  Instant floor;
};

/// A record in a window. It is readable until the window releases it.
class Row {
 public:
  Row(const StoredBatch& batch, uint32_t index) : batch_(&batch), index_(index) {}

  [[nodiscard]] RowId id() const { return batch_->first + index_; }
  [[nodiscard]] Instant time() const { return std::max(batch_->floor, batch_->view.time(index_)); }
  [[nodiscard]] Record record() const { return {batch_->layout->names, batch_->view, index_}; }

  /// NULL if the record came without this column, which is not a built-in one.
  [[nodiscard]] Value field(ColumnId column) const {
    const std::vector<size_t>& places = batch_->layout->places;
    const auto at = static_cast<size_t>(column);
    if (at >= places.size() || places[at] == Layout::absent) return {};
    return batch_->view.value(index_, places[at]);
  }

 private:
  const StoredBatch* batch_;
  uint32_t index_;
};

/// Reads any column of a row, built-in ones too.
class ColumnReader {
 public:
  /// A C_TIME lasts until the next call; other texts as long as the row.
  Value read(Row row, ColumnId column) {
    if (column >= 0) return row.field(column);
    return column == row_id_column ? Value(row.id()) : Value(timestamps_.write(row.time()));
  }

 private:
  TimestampWriter timestamps_;
};

}  // namespace setsuna
