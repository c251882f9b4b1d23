#pragma once

#include <absl/functional/function_ref.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "setsuna/window/window.hpp"

namespace setsuna::sql {

/// Gives the window for a stream that a query names, or null if there can be none.
using StreamSource = std::function<const Window*(std::string_view name)>;

/// When a query is asked, and for which record.
struct Moment {
  Instant now;
  /// Needed if the query has a `:name`.
  std::optional<Row> record;
};

/// How much of a result its reader wants.
enum class Demand { first_rows, all_rows };

enum class Evaluation {
  maintained,
  /// It keeps indexes, and no totals.
  indexed,
  /// It runs all of the query each time. The others are tested against it.
  plain
};

/// How the work for each record grows: not at all, with the logarithm of the window, with the rows
/// or groups that a lookup finds, or with the window.
enum class Cost { constant, logarithmic, matches, scan };

/// How far before "now" a query looks, where that does not depend on the data. It may depend on the
/// time, as "since midnight" does.
struct LookBack {
  void cover(const LookBack& other) {
    least = std::max(least, other.least);
    most = std::max(most, other.most);
  }

  Duration least{};
  Duration most{};
};

struct QuerySpec {
  /// Where the user wrote it, for messages: `-query`.
  std::string origin;
  std::string text;
  /// The stream whose records it is asked for.
  const Window* stream = nullptr;
  Demand demand = Demand::all_rows;
  Evaluation evaluation = Evaluation::maintained;
};

/// One row of a result. It and its texts last until the reader returns.
class ResultRow {
 public:
  virtual ~ResultRow() = default;
  [[nodiscard]] virtual int size() const = 0;
  [[nodiscard]] virtual std::string_view name(int column) const = 0;
  [[nodiscard]] virtual Value value(int column) const = 0;
};

class ScanWatch;

/// A SELECT that is asked again and again. A Database makes it and keeps it up to date.
class Query {
 public:
  Query(QuerySpec spec, Duration timeout, StreamSource streams, ScanWatch& scans);
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query();

  [[nodiscard]] const QuerySpec& spec() const { return spec_; }

  /// Gives each row to `read`, while that returns true. While it waits for another
  /// process's stream there are none. Throws Error if the query fails, or if a stream lacks rows.
  void run(const Moment& moment, absl::FunctionRef<bool(const ResultRow&)> read);

  /// What to report when `run` has thrown.
  [[nodiscard]] std::string failure_message(const Moment& moment, const Error& error) const;

  /// The streams that it names.
  [[nodiscard]] const std::vector<std::pair<const Window*, LookBack>>& reads() const {
    return reads_;
  }
  /// All that could be names of columns. Those must be kept in its streams.
  [[nodiscard]] Columns named_columns() const;
  /// A `:name` that it has, if it needs a record.
  [[nodiscard]] std::optional<std::string> named_field() const;
  /// Whether it is prepared, which waits until the columns of all those are known.
  [[nodiscard]] bool is_ready() const;
  /// It is ready.
  [[nodiscard]] std::vector<std::string> result_names() const;
  [[nodiscard]] bool always_returns_row() const;
  /// Scan until it is prepared.
  [[nodiscard]] Cost cost() const { return cost_; }
  /// The SQL that runs, the state that feeds it, and its cost.
  [[nodiscard]] std::string explain() const;
  /// How many rows SQLite has stepped past so far: the work that maintained state is there to save.
  [[nodiscard]] int64_t rows_visited() const;

 private:
  friend class Database;
  struct Parts;

  void prepare();
  void catch_up(const Moment& moment);
  void expire();
  void rebuild();

  QuerySpec spec_;
  ScanWatch& scans_;
  std::vector<std::pair<const Window*, LookBack>> reads_;
  Cost cost_ = Cost::scan;
  std::unique_ptr<Parts> parts_;
};

}  // namespace setsuna::sql
