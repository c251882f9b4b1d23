#include "help.hpp"

#include <fmt/core.h>

#include "options.hpp"

namespace setsuna {
namespace {

constexpr std::string_view introduction = R"(Usage: COMMAND | setsuna [OPTION]...
       setsuna -server | -httpserver [OPTION]...
       setsuna sql "SELECT ..."    query the streams of the running processes
       setsuna status              show those processes, their streams and their rules

Keeps the last minutes of its input as an SQL table, tests each record, and acts on a match.

Examples:
  # See how lines become columns.
  sar -u 1 | grep --line-buffered all | setsuna

  # Print the records in which the CPU is less than 90% idle.
  sar -u 1 | grep --line-buffered all | setsuna -trigger "COLUMN7 < 90"

  # Run a script while the last minute's average I/O wait is over 10%.
  sar -u 1 | grep --line-buffered all | setsuna -event ./warn.sh \
    -query "select 1 from pipe where C_TIME > ago('1m') having avg(column5) > 10"
)";

}  // namespace

std::string short_help() {
  return fmt::format("{}\nsetsuna -help lists the options.\n", introduction);
}

std::string full_help() {
  std::string help(introduction);
  for (const OptionGroup& group : option_groups()) {
    help += fmt::format("\n{}:\n", group.title);
    for (const auto& option : group.options) {
      help += fmt::format("  {:<27} {}\n", fmt::format("{} {}", option.name, option.value),
                          option.help);
    }
  }
  return help +
         "\nEvery option takes one dash or two. A duration is seconds, or has a unit: 500ms, 10m, "
         "2h.\n"
         "Exit status: 0 success, 1 a failure while running, 2 a mistake in the options.\n";
}

}  // namespace setsuna
