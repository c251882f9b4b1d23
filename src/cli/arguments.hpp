#pragma once

#include <string_view>
#include <vector>

#include "setsuna/config/options.hpp"

namespace setsuna {

/// Reads `-name value`, `--name value` and `--name=value`. Throws Error.
Request parse_arguments(const std::vector<std::string_view>& arguments);

}  // namespace setsuna
