#pragma once

#include <span>

#include "setsuna/base/option.hpp"
#include "setsuna/engine/pipeline.hpp"

namespace setsuna {

/// All that the command line says.
struct Request : Pipeline {
  enum class Task { run, explain, help, version };

  Task task = Task::run;
};

struct OptionGroup {
  std::string_view title;
  std::span<const Option<Request>> options;
};

std::span<const OptionGroup> option_groups();

}  // namespace setsuna
