#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace setsuna {

/// Keys and values, in the order sent.
using Form = std::vector<std::pair<std::string, std::string>>;

/// Adds the pairs of `a=1&b=x+y`. A `%` that starts no escape stands for itself. Throws Error past
/// the limit of columns.
void read_form(std::string_view text, Form& form);

}  // namespace setsuna
