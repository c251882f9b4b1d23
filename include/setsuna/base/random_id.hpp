#pragma once

#include <string>

namespace setsuna {

/// Sixteen hexadecimal digits that nobody can guess.
std::string random_id();

}  // namespace setsuna
