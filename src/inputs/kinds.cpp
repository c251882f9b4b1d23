#include "kinds.hpp"

#include <array>

namespace setsuna {

std::vector<std::unique_ptr<Input>> make_inputs(const InputSettings& settings, BatchSink& sink,
                                                InputCounters& counters) {
  constexpr std::array input_kinds{make_pipe_input, make_rpc_input, make_http_input};
  const auto intake = std::make_shared<Intake>(settings.records, sink, counters);
  std::vector<std::unique_ptr<Input>> inputs;
  for (const auto make : input_kinds) {
    if (auto input = make(settings, intake)) inputs.push_back(std::move(input));
  }
  return inputs;
}

}  // namespace setsuna
