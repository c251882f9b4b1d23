#pragma once

#include <memory>

#include "setsuna/engine/control.hpp"
#include "setsuna/engine/pipeline.hpp"

namespace setsuna {

/// What serves the admin port, or null if the process has none.
std::unique_ptr<Attendant> make_console(const ProcessSettings& process);

}  // namespace setsuna
