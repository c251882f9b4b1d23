#pragma once

#include <string>
#include <vector>

namespace setsuna {

/// The paths that a pattern with `*`, `?`, `[…]` or `{…}` finds, in order.
std::vector<std::string> find_files(const std::string& pattern);

/// All of a file, unpacked if it is gzipped. Throws Error.
std::string read_file(const std::string& path);

}  // namespace setsuna
