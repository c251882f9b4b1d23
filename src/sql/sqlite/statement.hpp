#pragma once

#include <memory>
#include <string>

#include "connection.hpp"
#include "setsuna/sql/query.hpp"
#include "stream_table.hpp"
#include "values.hpp"

namespace setsuna::sql {

/// Compiled SQL, in SQLite's own dialect. While it runs, it is also the current row.
class Statement final : public ResultRow {
 public:
  /// Throws Error with SQLite's message.
  Statement(Connection& connection, const std::string& text);

  /// A text, or what is pointed to, must last through the next run.
  void bind(int number, Value value);
  void bind(int number, Pointer pointer);

  /// Gives each row to `read`, while that returns true. Throws Error.
  template <typename Read>
  void run(Instant now, const Read& read) {
    connection_->begin_run(now);
    const Handle running(handle_.get(), sqlite3_reset);
    int status = SQLITE_OK;
    do {
      status = sqlite3_step(running.get());
    } while (status == SQLITE_ROW && read(*this));
    if (status != SQLITE_ROW && status != SQLITE_DONE) throw connection_->failure();
  }

  [[nodiscard]] int size() const override { return sqlite3_column_count(handle_.get()); }
  [[nodiscard]] std::string_view name(int column) const override {
    return sqlite3_column_name(handle_.get(), column);
  }
  [[nodiscard]] Value value(int column) const override {
    return from_sqlite(sqlite3_column_value(handle_.get(), column));
  }

  [[nodiscard]] std::string_view text() const { return sqlite3_sql(handle_.get()); }

 private:
  using Handle = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  Connection* connection_;
  Handle handle_{nullptr, sqlite3_finalize};
};

}  // namespace setsuna::sql
