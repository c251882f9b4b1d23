#include "options.hpp"

#include <absl/strings/str_replace.h>

#include <array>

#include "setsuna/base/duration.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

using Flag = Option<Request>;
using Text = std::string_view;
using Language = Condition::Query::Language;
using Task = Request::Task;

constexpr int most_jobs = 1024;

void set_stream(Request& request, Text name) {
  const std::string lower = lower_ascii(name);
  if (trim(name).empty()) throw Error("the name is empty");
  if (lower.starts_with("sqlite_") || lower == "json_each" || lower == "json_tree") {
    throw Error("{} is a name that SQLite keeps for itself", name);
  }
  request.stream = name;
}

void set_window(Request& request, Text duration) {
  request.window = parse_duration(duration);
  if (request.window->count() == 0) throw Error("the window must be longer than 0");
}

void set_separator(Request& request, Text separator) {
  if (separator.empty()) throw Error("the separator is empty");
  if (separator.find('\n') != Text::npos)
    throw Error("a line end cannot be the separator; see -dst 2");
  request.input.separator = absl::StrReplaceAll(std::string(separator), {{"\\t", "\t"}});
}

template <Task task>
void choose(Request& request, Text wanted) {
  if (parse_switch(wanted)) request.task = task;
}

// clang-format off
constexpr std::array record_options{
    Flag{"-stream", "NAME", "Name of the table that holds the records (pipe)", set_stream},
    Flag{"-atime", "DURATION", "How long records are kept (10m, or as far as queries look back)", set_window},
    Flag{"-column", "\"A B C...\"", "Column names (COLUMN0, COLUMN1, ...); C... takes the rest of the line",
         [](Request& r, Text names) { r.input.columns = parse_columns(names); }},
    Flag{"-sep", "TEXT", "Field separator, literal; \\t is a tab (spaces and tabs)", set_separator},
    Flag{"-sept", "1|2", "1 keeps empty fields; 2 takes a run of separators as one (2)",
         [](Request& r, Text mode) { r.input.keep_empty_fields = parse_choice(mode, {"1", "2"}) == 0; }},
    Flag{"-dst", "1|2", "A record ends at 1 a line end, 2 a pause of 100 ms (1)",
         [](Request& r, Text mode) { r.input.by_pause = parse_choice(mode, {"1", "2"}) == 1; }},
    Flag{"-offset", "N", "Skip the first N records",
         [](Request& r, Text count) { r.input.offset = parse_integer(count, 0, INT64_MAX); }},
    Flag{"-skiperror", "", "Skip a record with the wrong number of fields instead of stopping",
         [](Request& r, Text on) { r.input.skip_bad_records = parse_switch(on); }},
};

constexpr std::array condition_options{
    Flag{"-trigger", "\"COLUMN OP VALUE\"", "Test of each record; OP is = != < <= > >= like, not like, ~ or !~",
         [](Request& r, Text trigger) { r.condition.triggers.emplace_back(trigger); },
         Flag::Use::repeatable},
    Flag{"-query", "SQL", "SELECT over the window; holds when it returns a row",
         [](Request& r, Text sql) { r.condition.queries.push_back({Language::sql, std::string(sql)}); },
         Flag::Use::repeatable},
    Flag{"-count", "", "A -query holds when its first value is at least 1",
         [](Request& r, Text on) { r.condition.count = parse_switch(on); }},
    Flag{"-easyquery", "CALL", "A ready-made query, such as \"avg_over(pipe, column4, 3)\"",
         [](Request& r, Text call) { r.condition.queries.push_back({Language::easy, std::string(call)}); },
         Flag::Use::repeatable},
    Flag{"--query-timeout", "DURATION", "Deadline for one run of a query; 0 for none (10s)",
         [](Request& r, Text duration) { r.query_timeout = parse_duration(duration); }},
};

constexpr std::array action_options{
    Flag{"-event", "COMMAND", "Run this for each match, with the record as its last argument",
         [](Request& r, Text command) { r.actions.script = command; }},
    Flag{"-argtype", "JSON|CSV", "Form of that argument (JSON)",
         [](Request& r, Text form) { r.actions.argument = static_cast<ActionSettings::Argument>(parse_choice(form, {"JSON", "CSV"})); }},
    Flag{"--jobs", "N", "Most scripts running at once (8)",
         [](Request& r, Text count) { r.actions.jobs = static_cast<int>(parse_integer(count, 1, most_jobs)); }},
    Flag{"--event-timeout", "DURATION", "Kill a script after this long; 0 for never (5m)",
         [](Request& r, Text duration) { r.actions.script_timeout = parse_duration(duration); }},
    Flag{"-eventquery", "SQL", "Print this query's rows for each match",
         [](Request& r, Text sql) { r.actions.query = sql; }},
};

constexpr std::array other_options{
    Flag{"--explain", "", "Print how each query will run and what it costs, and exit", choose<Task::explain>},
    Flag{"-debug", "on|only", "Print each step, beside the events or instead of them",
         [](Request& r, Text mode) { r.debug = static_cast<Debug>(parse_choice(mode, {"off", "on", "only"})); }},
    Flag{"-errorlog", "FILE", "Append errors to this file instead of stderr",
         [](Request& r, Text path) { r.error_log = path; }},
    Flag{"-help", "", "Print this help", choose<Task::help>},
    Flag{"--version", "", "Print the version", choose<Task::version>},
};
// clang-format on

constexpr std::array groups{
    OptionGroup{"Records", record_options},
    OptionGroup{"Conditions (each may be repeated; all must hold)", condition_options},
    OptionGroup{"Actions (with none, a match is printed as JSON)", action_options},
    OptionGroup{"Other", other_options}};

}  // namespace

std::span<const OptionGroup> option_groups() { return groups; }

}  // namespace setsuna
