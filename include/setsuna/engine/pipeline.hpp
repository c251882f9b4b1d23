#pragma once

#include <optional>
#include <string>

#include "setsuna/actions/actions.hpp"
#include "setsuna/formats/split.hpp"
#include "setsuna/rules/rule.hpp"

namespace setsuna {

/// A plain description of what to run.
struct Pipeline {
  SplitSettings input;

  std::string stream = "pipe";
  /// If it is not given: ten minutes, or as far as the queries look back.
  std::optional<Duration> window;

  Condition condition;
  /// Zero sets no limit.
  Duration query_timeout = std::chrono::seconds(10);
  ActionSettings actions;

  Debug debug = Debug::off;
  std::optional<std::string> error_log;
};

}  // namespace setsuna
