#pragma once

#include <string_view>

#include "setsuna/record/value.hpp"

namespace setsuna {

/// The first number in a text, the epoch seconds of a whole timestamp, or NULL.
/// docs/sql.md gives the rule.
Value first_number(std::string_view text);

/// The number of a text that is a quantity, or else NULL. That is one number, with at most a
/// `name=` or signs before it and no digit after it: `15%` and `time=9ms`, but not `10:00:01` or
/// `web-01`.
Value quantity(std::string_view text);

/// Whether a text is wholly a number as JSON spells one, of any size.
bool is_json_number(std::string_view text);

/// A number as it is, and a text by its first number.
inline Value to_number(Value value) { return value.is_text() ? first_number(value.text()) : value; }

}  // namespace setsuna
