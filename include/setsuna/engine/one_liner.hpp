#pragma once

#include "setsuna/engine/pipeline.hpp"

namespace setsuna {

/// One source, and one stream with one rule or else a rollup, as the options give them.
struct OneLiner {
  /// With no server, records come from standard input.
  [[nodiscard]] bool serves() const { return rpc || http; }
  [[nodiscard]] bool replays() const { return input.records.replay.column && rollups.empty(); }

  /// Throws Error if the format's settings are wrong.
  [[nodiscard]] Pipeline describe() const;
  [[nodiscard]] RuleSettings rule() const { return {condition, alert, actions, query_timeout}; }

  InputSettings input;
  bool rpc = false;
  Endpoint rpc_endpoint{.port = 10028};
  bool http = false;
  Endpoint http_endpoint{.port = 8080};

  /// The keys of an `enrich` filter, if there is to be one.
  std::vector<Entry> enrich;

  /// If it is not given: `pipe`, or `server` for a server.
  std::optional<std::string> stream;
  std::optional<Duration> window;

  Condition condition;
  AlertSettings alert;
  Duration query_timeout = std::chrono::seconds(10);
  ActionSettings actions;

  /// With any, there is no stream and no rule.
  std::vector<RollupSettings::Statement> rollups;
  /// Its input is a regular file, and so will end.
  bool reads_file = false;

  ProcessSettings process;
};

}  // namespace setsuna
