#include "help.hpp"

#include <fmt/core.h>

#include "setsuna/config/options.hpp"

namespace setsuna {
namespace {

constexpr std::string_view introduction = R"(Usage: COMMAND | setsuna [OPTION]...
       setsuna -server | -httpserver [OPTION]...
       setsuna run FILE            serve many inputs, streams and rules, as a daemon
       setsuna check FILE          find the mistakes in such a file
       setsuna sql "SELECT ..."    query the streams of the running processes
       setsuna status              show those processes, their streams and their rules

Keeps the last minutes of its input as an SQL table, tests each record, and acts on a match.

Examples:
  # See how a tool's output becomes columns.
  sar -u 1 | setsuna --format table

  # Print the records in which the CPU is less than 10% idle.
  sar -u 1 | setsuna --format table -trigger "idle < 10"

  # Run a script while the last minute's average I/O wait is over 10%.
  sar -u 1 | setsuna --format table -event ./warn.sh \
    -query "select 1 from pipe where C_TIME > ago('1m') having avg(iowait) > 10"

  # Try a rule on yesterday's log.
  setsuna --format access --time time --dry-run -trigger "status >= 500" < access.log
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
