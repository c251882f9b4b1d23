#pragma once

#include "setsuna/outputs/outputs.hpp"

namespace setsuna {

using MakeOutput = std::unique_ptr<Output>(const Section&, const OutputContext&, Mistakes&);

MakeOutput make_stdout_output;
MakeOutput make_null_output;

}  // namespace setsuna
