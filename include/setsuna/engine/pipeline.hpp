#pragma once

#include <optional>
#include <string>

#include "setsuna/actions/actions.hpp"
#include "setsuna/inputs/inputs.hpp"
#include "setsuna/rules/rule.hpp"
#include "setsuna/share/settings.hpp"

namespace setsuna {

/// A plain description of what to run.
struct Pipeline {
  [[nodiscard]] bool replays() const { return input.records.replay.column.has_value(); }

  InputSettings input;

  /// If it is not given: `pipe`, or `server` for a server.
  std::optional<std::string> stream;
  /// If it is not given: ten minutes, or as far as the queries look back.
  std::optional<Duration> window;

  Condition condition;
  AlertSettings alert;
  /// Zero sets no limit.
  Duration query_timeout = std::chrono::seconds(10);
  ActionSettings actions;

  share::Address database;
  bool standalone = false;

  Debug debug = Debug::off;
  std::optional<std::string> error_log;
};

}  // namespace setsuna
