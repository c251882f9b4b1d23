#pragma once

#include "setsuna/inspect/snapshot.hpp"
#include "setsuna/sql/database.hpp"

namespace setsuna {

/// A SELECT that is asked once, of a snapshot. Each step throws Error.
class AdHocQuery {
 public:
  /// Refuses what is wrong whatever the streams hold. A `timeout` of zero sets no limit.
  AdHocQuery(Snapshot& snapshot, const std::string& text, Duration timeout);

  /// Fits it to the streams. Returns warnings.
  std::vector<std::string> prepare();

  [[nodiscard]] std::vector<std::string> result_names() const { return query_.result_names(); }
  /// Gives each row to `read`, while that returns true.
  void run(absl::FunctionRef<bool(const sql::ResultRow&)> read) {
    query_.run({snapshot_.now()}, read);
  }

 private:
  void find_columns();

  Snapshot& snapshot_;
  /// There is no current record, so `:name` finds no field.
  const Window none_{"(none)", Duration()};
  sql::Database database_;
  sql::Query& query_;
};

}  // namespace setsuna
