#pragma once

#include <memory>
#include <string>

#include "setsuna/record/value.hpp"

namespace setsuna::sql {

class Connection;

/// Rows of values that are kept outside SQLite. They do not change during a run.
class ComputedRows {
 public:
  static constexpr const char* pointer_type = "setsuna computed rows";

  class Reader {
   public:
    virtual ~Reader() = default;
    [[nodiscard]] virtual bool at_end() const = 0;
    virtual void step() = 0;
    [[nodiscard]] virtual Value value(size_t column) const = 0;
  };

  virtual ~ComputedRows() = default;
  [[nodiscard]] virtual std::unique_ptr<Reader> read() const = 0;
};

/// Declares a table that is written `name(?)`, and has the ComputedRows that are bound. Returns its
/// name. No statement may be running.
std::string declare_computed_table(Connection& connection, size_t columns);

/// The name of a column of such a table.
std::string computed_column(size_t column);

}  // namespace setsuna::sql
