#pragma once

#include <string_view>

#include "setsuna/record/value.hpp"

namespace setsuna {

/// The first number in a text, the epoch seconds of a whole timestamp, or NULL.
/// docs/sql.md gives the rule.
Value first_number(std::string_view text);

/// The number of a text that is a quantity: it starts with the number and has no later digit, as
/// `15%` does and `10:00:01` and `web-01` do not. Otherwise NULL.
Value quantity(std::string_view text);

/// A number as it is, and a text by its first number.
inline Value to_number(Value value) { return value.is_text() ? first_number(value.text()) : value; }

}  // namespace setsuna
