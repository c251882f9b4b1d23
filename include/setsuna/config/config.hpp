#pragma once

#include <string>
#include <vector>

#include "setsuna/engine/pipeline.hpp"

namespace setsuna {

/// Reads a configuration file. `overrides` take the place of its top-level keys. It notes what is
/// wrong and gives what it could read, and throws Error only if it cannot read the file.
Pipeline read_config(const std::string& path, const std::vector<Entry>& overrides,
                     Mistakes& mistakes);

/// The keys that its top level takes.
std::vector<std::string> top_level_keys();

/// A message for each block that no record can reach.
std::vector<std::string> find_unreachable(const Pipeline& pipeline);

}  // namespace setsuna
