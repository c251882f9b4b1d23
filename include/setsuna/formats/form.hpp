#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace setsuna {

/// Keys and values, in the order sent.
using Form = std::vector<std::pair<std::string, std::string>>;

/// A `%` that starts no escape stands for itself, and a `+` for `plus`.
std::string percent_decode(std::string_view text, char plus = ' ');

// Each adds the pairs of a body, and throws Error if it is malformed or past the limit of columns.

/// `a=1&b=x+y`.
void read_form(std::string_view text, Form& form);
void read_multipart(std::string_view content_type, std::string_view body, Form& form);

}  // namespace setsuna
