#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "setsuna/sql/query.hpp"
#include "setsuna/window/window.hpp"

namespace setsuna::sql {

/// Streams as tables, and the standing queries over them. Engine thread only.
///
/// Call `prepare` before the first run and whenever a stream has gained columns, and `catch_up` or
/// `expire` before a window releases rows.
class Database {
 public:
  /// A query that runs longer than `timeout` fails; zero sets no limit. The windows must outlive
  /// the database.
  Database(Duration timeout, const Window& own, StreamSource other_streams = {});
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  /// Refuses, by throwing Error, all that is wrong whatever the columns turn out to be.
  Query& add(QuerySpec spec);
  [[nodiscard]] const std::vector<std::unique_ptr<Query>>& queries() const { return queries_; }

  /// Throws Error if a query does not fit the columns.
  void prepare();

  /// Brings maintained state up to this moment, so that the next run has little left to do.
  void catch_up(const Moment& moment);
  /// Takes hidden rows out of maintained state.
  void expire();
  /// Makes that anew from the windows, whose rows have got other times.
  void rebuild();

 private:
  const Window* open(std::string_view name);

  Duration timeout_;
  StreamSource other_streams_;
  std::vector<const Window*> streams_;
  std::unique_ptr<ScanWatch> scans_;
  std::vector<std::unique_ptr<Query>> queries_;
};

}  // namespace setsuna::sql
