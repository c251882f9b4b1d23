#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "setsuna/record/batch.hpp"
#include "setsuna/record/timestamp.hpp"
#include "setsuna/window/schema.hpp"

namespace setsuna {

/// A row's PKEYIDX: its place among all the rows that its stream has had.
using RowId = int64_t;

struct StoredBatch {
  BatchView view;
  std::shared_ptr<const Layout> layout;
  RowId first;
  /// Its rows count as no older than this, so that times never go back.
  Instant floor;
  /// As in PlacedBatch.
  Duration step{};
};

/// A record in a window. It is readable until the window releases it.
class Row {
 public:
  Row(const StoredBatch& batch, uint32_t index) : batch_(&batch), index_(index) {}

  [[nodiscard]] RowId id() const { return batch_->first + index_; }
  [[nodiscard]] Instant time() const {
    return std::max(batch_->floor, batch_->view.time(index_) + batch_->step);
  }
  [[nodiscard]] Record record() const { return {batch_->layout->names, batch_->view, index_}; }

  /// NULL if the record came without this column, which is not a built-in one.
  [[nodiscard]] Field field(ColumnId column) const {
    const std::vector<uint16_t>& places = batch_->layout->places;
    const auto at = static_cast<size_t>(column);
    if (at >= places.size() || places[at] == Layout::absent) {
      const Schema& schema = *batch_->layout->schema;
      return schema.has_paths() ? schema.nested(record(), column) : absent_field;
    }
    return batch_->view.field(index_, places[at]);
  }

 private:
  const StoredBatch* batch_;
  uint32_t index_;
};

/// Reads any column of a row, built-in ones too.
class ColumnReader {
 public:
  /// The text of a built-in column lasts until the next call; a field's as long as the row.
  Value read(Row row, ColumnId column) {
    if (column >= 0) return row.field(column).value();
    return column == row_id_column ? Value(row.id()) : Value(timestamps_.write(row.time()));
  }

  Field read_field(Row row, ColumnId column) {
    if (column >= 0) return row.field(column);
    if (column == time_column) return {timestamps_.write(row.time())};
    return {id_ = std::to_string(row.id()), FieldType::number};
  }

 private:
  TimestampWriter timestamps_;
  std::string id_;
};

}  // namespace setsuna
