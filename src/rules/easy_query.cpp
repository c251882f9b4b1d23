#include "setsuna/rules/easy_query.hpp"

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "setsuna/base/duration.hpp"
#include "setsuna/base/error.hpp"
#include "setsuna/base/kinds.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

struct EasyQuery {
  std::string_view name;
  /// After TABLE and COLUMN, which all have.
  std::string_view parameters;
  std::string_view sql;
};

// clang-format off
constexpr std::array easy_queries{
    EasyQuery{"avg_over", "LIMIT",
              "select avg({COLUMN}) as avgval from {TABLE} having avgval >= {LIMIT}"},
    EasyQuery{"avg_below", "LIMIT",
              "select avg({COLUMN}) as avgval from {TABLE} having avgval <= {LIMIT}"},
    EasyQuery{"over_value", "LIMIT",
              "select max(to_number({COLUMN})) as maxval from {TABLE} having maxval >= {LIMIT}"},
    EasyQuery{"below_value", "LIMIT",
              "select min(to_number({COLUMN})) as minval from {TABLE} having minval <= {LIMIT}"},
    EasyQuery{"avg_more_over", "TIMES",
              "select max(to_number({COLUMN})) as maxval, avg({COLUMN}) as avgval from {TABLE} "
              "having maxval >= times_average({TIMES}, avgval)"},
    EasyQuery{"last_time_avg_more_over", "SECONDS, TIMES",
              "select max(to_number({COLUMN})) as maxval, avg({COLUMN}) as avgval from {TABLE} "
              "where C_TIME > ago({SECONDS}) having maxval >= times_average({TIMES}, avgval)"},
    EasyQuery{"count_last_time_avg_more_over", "SECONDS, TIMES, COUNT",
              "select nth_largest({COLUMN}, {COUNT}) as nthval, avg({COLUMN}) as avgval from {TABLE} "
              "where C_TIME > ago({SECONDS}) having nthval >= times_average({TIMES}, avgval)"},
    EasyQuery{"time_range_in_avg_over", "SECONDS, LIMIT",
              "select avg({COLUMN}) as avgval from {TABLE} "
              "where C_TIME > ago({SECONDS}) having avgval >= {LIMIT}"},
    EasyQuery{"time_range_in_avg_below", "SECONDS, LIMIT",
              "select avg({COLUMN}) as avgval from {TABLE} "
              "where C_TIME > ago({SECONDS}) having avgval <= {LIMIT}"},
    EasyQuery{"time_range_in_value_multi_exist", "SECONDS, COUNT",
              "select most_repeats({COLUMN}) as cnt from {TABLE} "
              "where C_TIME > ago({SECONDS}) having cnt >= {COUNT} and cnt > 0"},
    EasyQuery{"last_range_avg_over", "SECONDS, EARLIER, TIMES",
              "select avg({COLUMN}) filter (where C_TIME > ago({SECONDS})) as nowavg, "
              "avg({COLUMN}) filter (where C_TIME > dateadd(ms, -{SECONDS} * 1000, ago({EARLIER})) "
              "and C_TIME <= ago({EARLIER})) as beforeavg from {TABLE} "
              "having nowavg >= times_average({TIMES}, beforeavg)"},
};
// clang-format on

std::string name_in_sql(std::string_view name) {
  if (trim(name).empty()) throw Error("a name is missing");
  return quote(unquote(trim(name)), '"');
}

std::string limit_in_sql(std::string_view limit) {
  if (const size_t colon = limit.find(':'); colon != std::string_view::npos) {
    return fmt::format("newest({}.{})", name_in_sql(limit.substr(0, colon)),
                       name_in_sql(limit.substr(colon + 1)));
  }
  double number = 0;
  if (!absl::SimpleAtod(std::string(limit), &number) || !std::isfinite(number)) {
    throw Error("\"{}\" is neither a number nor table:column", limit);
  }
  return std::string(limit);
}

std::string seconds_in_sql(std::string_view duration) {
  const Duration length = parse_duration(duration);
  if (length.count() == 0) throw Error("the time must be more than 0");
  return fmt::format("{}", std::chrono::duration<double>(length).count());
}

std::string argument_in_sql(std::string_view parameter, std::string_view argument) {
  if (parameter == "TABLE" || parameter == "COLUMN") return name_in_sql(argument);
  if (parameter == "SECONDS" || parameter == "EARLIER") return seconds_in_sql(argument);
  return limit_in_sql(argument);
}

}  // namespace

std::string expand_easy_query(std::string_view call) {
  call = trim(call);
  const size_t open = call.find('(');
  if (open == std::string_view::npos || !call.ends_with(')')) {
    throw Error("expected a call, as in \"avg_over(pipe, column4, 3)\"");
  }
  const EasyQuery& easy = find_kind(easy_queries, trim(call.substr(0, open)), "easy query");
  const std::vector<std::string> parameters =
      split(fmt::format("TABLE, COLUMN, {}", easy.parameters), ",");
  const std::vector<std::string> arguments =
      absl::StrSplit(std::string(call.substr(open + 1, call.size() - open - 2)), ',');
  if (arguments.size() != parameters.size()) {
    throw Error("{} takes {} arguments, not {}\n  {}({})", easy.name, parameters.size(),
                arguments.size(), easy.name, join(parameters, ", "));
  }

  std::map<std::string, std::string> replacements;
  for (size_t i = 0; i < parameters.size(); ++i) {
    replacements["{" + parameters[i] + "}"] =
        at_place(parameters[i], [&] { return argument_in_sql(parameters[i], trim(arguments[i])); });
  }
  return absl::StrReplaceAll(std::string(easy.sql), replacements);
}

}  // namespace setsuna
