#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "setsuna/base/letters.hpp"

namespace setsuna {

/// Whether two names differ in letter case at most.
bool same_name(std::string_view a, std::string_view b);

/// "did you mean X? " for the nearest of `known`, or nothing when none is near.
std::string did_you_mean(std::string_view name, const std::vector<std::string>& known);

}  // namespace setsuna
