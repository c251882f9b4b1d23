#pragma once

#include <string>
#include <vector>

#include "setsuna/config/options.hpp"

namespace setsuna {

/// Sets a request by a section's entries, each of which must be one of `keys`: options of the
/// command line, or keys that only the file has.
void read_options(const Section& section, const std::vector<std::string>& keys, Request& request,
                  Mistakes& mistakes);

/// Notes each value that is wrong whatever the other keys are, at its own line. A rule goes on
/// without it, so that it hides nothing else.
void try_values(Section& section, Mistakes& mistakes);

}  // namespace setsuna
