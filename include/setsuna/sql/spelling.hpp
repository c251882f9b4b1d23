#pragma once

namespace setsuna::sql {

enum class Spelling {
  sql,
  /// A span such as `1h` and a date need no quotes, and `&&` is AND.
  rollup,
  /// As that, and the unit `m` is months.
  easy_total
};

}  // namespace setsuna::sql
