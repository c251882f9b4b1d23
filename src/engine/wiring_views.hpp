#pragma once

#include "wiring.hpp"

/// What people are shown of a wiring.
namespace setsuna {

/// Each window's length, how each query will run, and how each task was read.
std::string explain(const Wiring& wiring, bool in_daemon);

/// Shows the cards of the parts that are no streams. Each gets what `process` says.
void show_parts(const Wiring& wiring, bool in_daemon, const share::Profile& process,
                share::Membership& database);

}  // namespace setsuna
