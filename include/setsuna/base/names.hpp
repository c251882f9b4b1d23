#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "setsuna/base/letters.hpp"

namespace setsuna {

/// Whether two names differ in letter case at most.
bool same_name(std::string_view a, std::string_view b);

/// Whether one of `names` is the same name.
bool has_name(const std::vector<std::string>& names, std::string_view name);

/// With `_2`, `_3` and so on after each name that is the same as an earlier one.
std::vector<std::string> made_unique(std::vector<std::string> names);

/// "did you mean X? " for the nearest of `known`, or nothing when none is near.
std::string did_you_mean(std::string_view name, const std::vector<std::string>& known);

}  // namespace setsuna
