#pragma once

#include "setsuna/formats/form.hpp"
#include "setsuna/net/http.hpp"

namespace setsuna {

/// Those of the query, and then those of the body. Throws Error.
Form read_parameters(const HttpRequest& request, std::string_view body);

/// Null if there is none.
const std::string* find_parameter(const Form& form, std::string_view name);
/// Empty if there is none.
std::string_view parameter(const Form& form, std::string_view name);
/// 0 if there is none. Throws Error.
int64_t number_parameter(const Form& form, std::string_view name, int64_t least, int64_t most);

}  // namespace setsuna
