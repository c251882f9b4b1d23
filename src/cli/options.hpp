#pragma once

#include <span>

#include "result_writer.hpp"
#include "setsuna/base/option.hpp"
#include "setsuna/engine/pipeline.hpp"

namespace setsuna {

/// All that the command line says.
struct Request : Pipeline {
  enum class Task { run, explain, sql, status, help, version };

  Task task = Task::run;

  // For sql and status.
  std::string statement;
  std::optional<OutputForm> output;
  std::optional<Duration> watch;
};

struct OptionGroup {
  std::string_view title;
  std::span<const Option<Request>> options;
  /// Whether a run takes them, and whether sql and status do.
  bool for_runs = true;
  bool for_looks = false;
};

std::span<const OptionGroup> option_groups();

}  // namespace setsuna
