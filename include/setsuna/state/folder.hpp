#pragma once

#include <filesystem>
#include <string>

#include "setsuna/base/descriptor.hpp"

namespace setsuna::state {

/// Where a daemon keeps its state if it is not told. Throws Error if the user has no home.
std::string default_folder(const std::string& configuration_file);

/// Makes the folder if need be, and holds it against other processes while the result lives.
/// Throws Error.
Descriptor lock_folder(const std::filesystem::path& folder);

/// Makes it and those above it, for this user alone. Throws Error.
void make_private_folder(const std::filesystem::path& folder);

}  // namespace setsuna::state
