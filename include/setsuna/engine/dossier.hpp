#pragma once

#include <string>

namespace setsuna {

struct StandingRule;

/// What a process tells a console beyond its counters, as a JSON object: its memory and its recent
/// reports, and all about one rule if that is given. With a rule, engine thread only.
std::string write_dossier(const StandingRule* rule = nullptr);

}  // namespace setsuna
