#pragma once

#include "setsuna/sql/rollup_statement.hpp"
#include "span.hpp"

namespace setsuna {

/// The columns that every row starts with.
inline const Columns own_columns{"_id", "_group", "_time", "_version"};

/// What a task's SQL says.
struct Definition {
  /// It is read from its own text, and so is the same after a restart. Throws Error.
  static Definition of(std::string_view sql, sql::Spelling spelling);
  /// Throws Error.
  Definition(std::string_view sql, sql::Spelling spelling);

  /// That of a span, with its letters filled in for a period's start.
  [[nodiscard]] std::string save_name(size_t span, Instant start, absl::TimeZone zone) const;

  sql::RollupStatement statement;
  std::vector<Span> spans;
  /// One for each span.
  std::vector<std::string> save_names;
  /// The same for all that mean the same, as far as their spelling goes.
  std::string text;
};

}  // namespace setsuna
