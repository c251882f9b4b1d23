#pragma once

#include <optional>
#include <string>
#include <vector>

#include "setsuna/aggregate/aggregate.hpp"
#include "setsuna/record/batch.hpp"
#include "setsuna/sql/spelling.hpp"

namespace setsuna::sql {

/// A rollup's SELECT, taken apart into texts for Formulas.
struct RollupStatement {
  struct Total {
    const AggregateKind* kind;
    /// Several are one value together.
    std::vector<std::string> arguments;
    /// A number, if its kind takes one.
    std::string setting;
  };
  struct Result {
    std::string name;
    std::string formula;
  };

  /// What a group is as a record: its keys, its totals, its last fields and its count.
  [[nodiscard]] Columns group_columns() const;

  /// Up to the end of HAVING. It is the same for statements that differ only in their layout.
  std::string text;
  std::string table;
  // These three are as written, and may be empty.
  std::vector<std::string> apps;
  std::vector<std::string> spans;
  std::vector<std::string> save_names;

  // Of a record.
  std::optional<std::string> where;
  std::vector<std::string> keys;
  std::vector<Total> totals;

  // Of a group's last record.
  Columns last_fields;
  bool has_star = false;
  Columns excluded;

  // Of a group.
  std::optional<std::string> having;
  std::vector<Result> results;
};

/// No result gets one of the names that are `taken`. Throws Error.
RollupStatement read_rollup(std::string_view text, Spelling spelling, const Columns& taken);

}  // namespace setsuna::sql
