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

/// Its rows are printed, with their tags if they may be of several tasks.
void add_rollup(const OneLiner& line, const std::string& table, Pipeline& pipeline) {
  const bool waits = line.reads_file && !line.serves();
  RollupSettings settings{
      .statements = line.rollups,
      .emit = waits ? RollupSettings::Emit::at_end : RollupSettings::Emit::final,
      .flush_interval = std::chrono::milliseconds(250),
      .time = line.input.records.replay,
      .streams = {{table, ""}},
      .has_tags = false};
  const TagPattern rows(settings.tag_prefix + "**");
  std::vector<Block> printing{{.kind = Block::Kind::match, .type = "stdout"}};
  if (line.rollups.size() > 1 || line.process.admin)
    printing.insert(printing.begin(), {.kind = Block::Kind::filter,
                                       .type = "include_tag",
                                       .keys = {.entries = {{"key", "_tag"}}}});
  pipeline.blocks.insert(
      pipeline.blocks.begin(),
      {.kind = Block::Kind::match, .pattern = rows, .inner = std::move(printing)});
  pipeline.blocks.push_back({.kind = Block::Kind::rollup, .rollup = std::move(settings)});
}

}  // namespace

Pipeline OneLiner::describe() const {
  Pipeline pipeline{.process = process,
                    .replays = replays(),
                    .publishes = !replays() && !actions.dry_run,
                    .query_timeout = query_timeout};

  if (process.admin) {
    pipeline.process.admin->token = input.token;
    at_place("--admin", [&] { pipeline.process.admin->check(); });
  }

  InputSettings common = input;
  if (!rollups.empty()) common.records.replay = {};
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
  const std::string table = stream.value_or(serves() ? "server" : "pipe");
  if (!rollups.empty() || process.admin) add_rollup(*this, table, pipeline);
  if (!rollups.empty()) return pipeline;
  pipeline.blocks.push_back(
      {.kind = Block::Kind::stream,
       .stream = {
           table, stream.has_value(), window, outline_format(input.records), serves(), {rule()}}});
  return pipeline;
}

}  // namespace setsuna
