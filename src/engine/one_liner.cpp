#include "setsuna/engine/one_liner.hpp"

namespace setsuna {
namespace {

InputSettings as_server(InputSettings input, const char* type, const Endpoint& endpoint,
                        const char* option, const char* address_option) {
  input.type = type;
  input.place = option;
  input.host = endpoint.host;
  input.port = endpoint.port;
  input.how_to_open = fmt::format("{} 0.0.0.0", address_option);
  if (input.type != "http") input.token.reset();
  return input;
}

}  // namespace

Pipeline OneLiner::describe() const {
  Pipeline pipeline{
      .process = process, .replays = replays(), .publishes = !replays() && !actions.dry_run};

  InputSettings common = input;
  common.records.keep_originals = process.debug != Debug::off;
  std::vector<InputSettings>& inputs = pipeline.sources.emplace_back().inputs;
  if (rpc) inputs.push_back(as_server(common, "rpc", rpc_endpoint, "-server", "-bindaddr"));
  if (http)
    inputs.push_back(as_server(common, "http", http_endpoint, "-httpserver", "-httpbindaddr"));
  if (!serves()) inputs.push_back(common);

  if (!enrich.empty()) {
    pipeline.blocks.push_back({.kind = Block::Kind::filter,
                               .place = "--enrich",
                               .type = "enrich",
                               .keys = {.entries = enrich}});
  }
  pipeline.blocks.push_back({.kind = Block::Kind::stream,
                             .stream = {stream.value_or(serves() ? "server" : "pipe"),
                                        stream.has_value(),
                                        window,
                                        outline_format(input.records),
                                        serves(),
                                        {rule()}}});
  return pipeline;
}

}  // namespace setsuna
