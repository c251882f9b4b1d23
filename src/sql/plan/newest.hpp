#pragma once

#include <string>

#include "state.hpp"

namespace setsuna::sql {

/// The newest value that a column has had, kept after its row has expired.
class Newest final : public State {
 public:
  /// The stream has the column.
  Newest(const Window& stream, ColumnId column)
      : stream_(stream), column_(column), unread_(stream.begin()) {}

  void advance(const Moment& /*moment*/) override { expire(); }

  void expire() override {
    for (RowId id = stream_.end(); id > unread_; --id) {
      const Value value = reader_.read(rows_.at(id - 1), column_);
      if (value.is_null()) continue;
      value_.assign(value);
      break;
    }
    unread_ = stream_.end();
  }

  [[nodiscard]] Value value() const { return value_.get(); }

 private:
  const Window& stream_;
  ColumnId column_;
  RowId unread_;
  Window::Cursor rows_{stream_};
  ColumnReader reader_;
  OwnedValue value_;
};

}  // namespace setsuna::sql
