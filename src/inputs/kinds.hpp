#pragma once

#include "intake.hpp"
#include "setsuna/inputs/inputs.hpp"

namespace setsuna {

// Each gives null if the settings do not ask for it.

std::unique_ptr<Input> make_pipe_input(const InputSettings& settings,
                                       const std::shared_ptr<Intake>& intake);
std::unique_ptr<Input> make_rpc_input(const InputSettings& settings,
                                      const std::shared_ptr<Intake>& intake);
std::unique_ptr<Input> make_http_input(const InputSettings& settings,
                                       const std::shared_ptr<Intake>& intake);

}  // namespace setsuna
