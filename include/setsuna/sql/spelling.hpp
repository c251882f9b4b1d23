#pragma once

namespace setsuna::sql {

enum class Spelling {
  sql,
  /// A span such as `1h` and a date need no quotes.
  rollup,
  /// As that, and `&&` is AND, `||` is OR and the unit `m` is months.
  easy_total
};

}  // namespace setsuna::sql
