#pragma once

#include <string>

namespace setsuna {

/// What setsuna is, with examples.
std::string short_help();

/// That, and every option.
std::string full_help();

}  // namespace setsuna
