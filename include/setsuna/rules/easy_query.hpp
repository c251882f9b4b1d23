#pragma once

#include <string>
#include <string_view>

namespace setsuna {

/// The SQL that a call such as `avg_over(pipe, column4, 3)` stands for. Throws Error.
std::string expand_easy_query(std::string_view call);

}  // namespace setsuna
