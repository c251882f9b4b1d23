#pragma once

#include <span>

#include "setsuna/base/option.hpp"
#include "setsuna/engine/one_liner.hpp"
#include "setsuna/inspect/result_writer.hpp"

namespace setsuna {

/// All that the options say. A block of a configuration file sets some of it too.
struct Request : OneLiner {
  enum class Task { one_liner, run, check, sql, status, help, version };

  Task task = Task::one_liner;
  bool explains = false;

  // For run and check.
  std::string file;
  /// The options, as top-level keys.
  std::vector<Entry> overrides;

  // For sql and status.
  std::string statement;
  std::optional<OutputForm> output;
  std::optional<Duration> watch;
};

struct OptionGroup {
  std::string_view title;
  std::span<const Option<Request>> options;
  /// Whether a one-liner takes them, and whether sql and status do.
  bool for_runs = true;
  bool for_looks = false;
  bool is_of_rule = false;
};

std::span<const OptionGroup> option_groups();

}  // namespace setsuna
