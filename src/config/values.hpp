#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace setsuna {

/// Takes the value that follows a key, if there is one, and leaves `rest` on its last line. Throws
/// Error.
std::optional<std::string> take_value(std::string_view& rest);

/// Fills in each `${NAME}` and `${NAME:-default}` from the environment, and leaves `${tag}`. Throws
/// Error if one is not set.
std::string expand_variables(std::string_view text);

/// Trimmed, and up to a `#` that follows white space and is not between quotes.
std::string_view without_comment(std::string_view line);

}  // namespace setsuna
