#include "kinds.hpp"

#include <array>

#include "setsuna/base/kinds.hpp"

namespace setsuna {
namespace {

struct InputKind {
  std::string_view name;
  MakeInput* make;
  std::string_view keys;
  bool reads_formats = true;
};

constexpr std::string_view format_keys =
    "format regex multiline column sep sept dst offset skiperror keep_first";

constexpr std::array input_kinds{
    InputKind{"forward", make_forward_input,
              "bind port shared_key self_hostname cert_path private_key_path", false},
    InputKind{"http", make_http_input,
              "tag bind port token httpcontext cert_path private_key_path"},
    InputKind{"rpc", make_rpc_input, "tag bind port column offset", false},
    InputKind{"tcp", make_tcp_input, "tag bind port"},
    InputKind{"udp", make_udp_input, "tag bind port format regex column sep sept", false},
    InputKind{"syslog", make_syslog_input, "tag bind port protocol", false},
    InputKind{"alisa", make_alisa_input,
              "tag bind http_port udp_port token app_token cert_path private_key_path", false},
    InputKind{"tail", make_tail_input, "tag path exclude_path read_from_head"},
    InputKind{"exec", make_exec_input, "tag command interval"},
    InputKind{"stdin", make_stdin_input, "tag"}};

const InputKind& kind_of(std::string_view type) {
  return find_kind(input_kinds, type, "source of the type");
}

}  // namespace

std::vector<std::unique_ptr<Input>> make_inputs(const std::vector<InputSettings>& settings,
                                                InputSink& sink, InputCounters& counters) {
  const auto intake = std::make_shared<Intake>(settings.front(), sink, counters);
  std::vector<std::unique_ptr<Input>> inputs;
  inputs.reserve(settings.size());
  for (const InputSettings& each : settings)
    inputs.push_back(kind_of(each.type).make(each, intake));
  return inputs;
}

std::vector<std::string> keys_of_input(std::string_view type) {
  const InputKind& kind = kind_of(type);
  return split(fmt::format("{} {}", kind.keys, kind.reads_formats ? format_keys : ""), " ");
}

}  // namespace setsuna
