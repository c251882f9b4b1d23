#pragma once

#include <string>

#include "setsuna/window/window.hpp"

namespace setsuna::sql {

/// The newest value that a column has had, kept after its row has expired.
class Newest {
 public:
  Newest(const Window& stream, std::string name)
      : stream_(stream), name_(std::move(name)), unread_(stream.begin()) {}

  /// Call it before the window releases rows.
  void update() {
    if (unread_ == stream_.end()) return;
    if (!column_) column_ = stream_.schema().find(name_);
    for (RowId id = stream_.end(); column_ && id > unread_; --id) {
      const Value value = reader_.read(rows_.at(id - 1), *column_);
      if (value.is_null()) continue;
      value_.assign(value);
      break;
    }
    unread_ = stream_.end();
  }

  Value value() {
    update();
    return value_.get();
  }

 private:
  const Window& stream_;
  std::string name_;
  std::optional<ColumnId> column_;
  RowId unread_;
  Window::Cursor rows_{stream_};
  ColumnReader reader_;
  OwnedValue value_;
};

}  // namespace setsuna::sql
