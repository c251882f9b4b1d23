#pragma once

#include "syntax/tree.hpp"

namespace setsuna::sql {

/// Turns a comparison of a row's age into `C_TIME` against a bound, which can be maintained, and
/// gives a `datetime('now')` that is compared with `C_TIME` its milliseconds.
void normalize_time_test(Node& comparison);

}  // namespace setsuna::sql
