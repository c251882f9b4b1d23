#pragma once

#include <span>
#include <string>
#include <vector>

#include "setsuna/window/window.hpp"

namespace setsuna::sql {

class Connection;

/// Some of a window's rows, kept outside SQLite. They do not change during a run.
class PickedRows {
 public:
  static constexpr const char* pointer_type = "setsuna picked rows";

  /// One reading of them, which is given them run by run.
  struct Reading {
    std::span<const Row> run;
    bool backwards = false;
    /// For the giver's own use.
    std::vector<Row> merged;
    std::vector<std::span<const Row>> later_runs;
    RowId place = 0;
  };

  virtual ~PickedRows() = default;

  /// Gives the first run. With a key that is the only one, and it is oldest first.
  virtual void start(std::span<const Value> key, Reading& reading) const = 0;
  /// Gives the next run, which is not empty, if there is one.
  virtual void resume(Reading& /*reading*/) const {}
};

constexpr size_t most_lookup_values = 4;

/// Makes the window's visible rows a table of its name, with the connection's columns for it.
/// Written as `name(?)` or `name(?, key…)`, with PickedRows bound, the table has those rows
/// instead.
void declare_stream(Connection& connection, const Window& window);

}  // namespace setsuna::sql
