#pragma once

#include <string>

#include "setsuna/base/section.hpp"

namespace setsuna {

/// A configuration file and those that it includes, as a section with no name. It notes what is
/// wrong and goes on. Throws Error if it cannot read the file.
Section read_sections(const std::string& path, Mistakes& mistakes);

}  // namespace setsuna
