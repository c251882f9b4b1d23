#pragma once

#include "setsuna/config/options.hpp"

namespace setsuna {

/// `setsuna run FILE`. Throws Error for what is refused before any input is read, and returns
/// whether nothing failed after that.
bool run_daemon(const Request& request);

/// What `setsuna check FILE` prints. It reports warnings, and throws Error for mistakes.
std::string check_config(const Request& request);

}  // namespace setsuna
