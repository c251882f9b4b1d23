#pragma once

#include "intake.hpp"
#include "setsuna/inputs/inputs.hpp"

namespace setsuna {

using MakeInput = std::unique_ptr<Input>(const InputSettings&, const std::shared_ptr<Intake>&);

// Each throws Error for settings that it cannot use.
MakeInput make_stdin_input;
MakeInput make_exec_input;
MakeInput make_tail_input;
MakeInput make_rpc_input;
MakeInput make_http_input;
MakeInput make_forward_input;
MakeInput make_tcp_input;
MakeInput make_udp_input;
MakeInput make_syslog_input;
MakeInput make_alisa_input;

}  // namespace setsuna
