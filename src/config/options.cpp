#include "setsuna/config/options.hpp"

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
  const std::string lower = lower_ascii(parse_text(name));
  if (lower.starts_with("sqlite_") || lower == "json_each" || lower == "json_tree") {
    throw Error("{} is a name that SQLite keeps for itself", name);
  }
  request.stream = name;
}

/// It is an enrich filter's key, with paths from where we are.
void add_enrich_key(Request& request, const char* key, Text value) {
  request.enrich.push_back({key, std::string(parse_text(value)), "--enrich"});
}

void set_admin(Request& request, Text address) {
  if (address == "false") return;
  AdminSettings admin{.place = "--admin"};
  if (address != "true") admin.endpoint = read_endpoint(address, admin.endpoint);
  request.process.admin = admin;
}

template <Task task>
void choose(Request& request, Text wanted) {
  if (parse_switch(wanted)) request.task = task;
}

// clang-format off
constexpr std::array record_options{
    Flag{"-stream", "NAME", "Name of the table that holds the records (pipe, or server)", set_stream},
    Flag{"-atime", "DURATION", "How long records are kept (10m, or as far as queries look back)",
         [](Request& r, Text duration) { r.window = parse_length(duration); }},
    Flag{"--max-memory", "SIZE", "Records past this are kept on disk (a quarter of the memory)",
         [](Request& r, Text size) { r.process.max_memory = parse_size(size, 1L << 50); }},
    Flag{"-column", "\"A B C...\"", "Column names (COLUMN0, COLUMN1, ...); C... takes the rest of the line",
         [](Request& r, Text names) { r.input.records.columns = parse_columns(names); }},
    Flag{"-sep", "TEXT", "Field separator, literal; \\t is a tab (spaces and tabs)",
         [](Request& r, Text text) { r.input.records.separator = parse_separator(text); }},
    Flag{"-sept", "1|2", "1 keeps empty fields; 2 takes a run of separators as one (2)",
         [](Request& r, Text mode) { r.input.records.keep_empty_fields = parse_choice(mode, {"1", "2"}) == 0; }},
    Flag{"-dst", "1|2", "A record ends at 1 a line end, 2 a pause of 100 ms (1)",
         [](Request& r, Text mode) { r.input.records.by_pause = parse_choice(mode, {"1", "2"}) == 1; }},
    Flag{"-offset", "N", "Skip the first N records",
         [](Request& r, Text count) { r.input.records.offset = parse_integer(count, 0, INT64_MAX); }},
    Flag{"-skiperror", "", "Skip a bad record instead of stopping (on for logs and JSON)",
         [](Request& r, Text on) { r.input.records.skip_bad_records = parse_switch(on); }},
};

constexpr std::array format_options{
    Flag{"--format", "NAME", "table (sar, vmstat, df, ps...), top, csv, tsv, json, logfmt, ltsv, syslog, access or none",
         [](Request& r, Text name) { r.input.records.name = trim(name); }},
    Flag{"--regex", "EXPRESSION", "Its named groups are the columns; other lines are passed over",
         [](Request& r, Text pattern) { r.input.records.regex = pattern; }},
    Flag{"--multiline", "EXPRESSION", "Matches the first line of each record",
         [](Request& r, Text pattern) { r.input.records.multiline = pattern; }},
    Flag{"--keep-first", "", "Keep the first report of vmstat or iostat, as when it runs with -y",
         [](Request& r, Text on) { r.input.records.keep_first = parse_switch(on); }},
};

constexpr std::array enrich_options{
    Flag{"--enrich", "FILE", "Add the columns of the CSV row that has the record's values",
         [](Request& r, Text path) { add_enrich_key(r, "path", path); }},
    Flag{"--enrich-key", "COLUMNS", "The columns to match (all that both have)",
         [](Request& r, Text names) { add_enrich_key(r, "key", names); }},
};

constexpr std::array replay_options{
    Flag{"--time", "COLUMN", "Run on the clock of this column, not on the time of arrival",
         [](Request& r, Text column) { r.input.records.replay.column = parse_text(column); }},
    Flag{"--time-format", "FORMAT", "How it is spelled, as for strptime, if that is not recognised",
         [](Request& r, Text format) { r.input.records.replay.format = parse_text(format); }},
    Flag{"--timezone", "ZONE", "For times that name none (the machine's)",
         [](Request& r, Text zone) { r.input.records.replay.zone = parse_text(zone); }},
    Flag{"--reorder", "DURATION", "Sort records that are out of order by up to this (2m)",
         [](Request& r, Text duration) { r.input.records.replay.reorder = parse_duration(duration); }},
    Flag{"--dry-run", "", "Print each event instead of acting on it",
         [](Request& r, Text on) { r.actions.dry_run = parse_switch(on); }},
};

constexpr std::array server_options{
    Flag{"-server", "", "Take records by MessagePack-RPC",
         [](Request& r, Text on) { r.rpc = parse_switch(on); }},
    Flag{"-bindaddr", "ADDRESS", "Its address (127.0.0.1)",
         [](Request& r, Text host) { r.rpc_endpoint.host = parse_text(host); }},
    Flag{"-bindport", "N", "Its port; 0 for any free one (10028)",
         [](Request& r, Text port) { r.rpc_endpoint.port = parse_port(port); }},
    Flag{"-httpserver", "", "Take records by HTTP: queries, forms, JSON or MessagePack",
         [](Request& r, Text on) { r.http = parse_switch(on); }},
    Flag{"-httpbindaddr", "ADDRESS", "Its address (127.0.0.1)",
         [](Request& r, Text host) { r.http_endpoint.host = parse_text(host); }},
    Flag{"-httpbindport", "N", "Its port; 0 for any free one (8080)",
         [](Request& r, Text port) { r.http_endpoint.port = parse_port(port); }},
    Flag{"-httpcontext", "PATH", "Take records only under this path",
         [](Request& r, Text path) { r.input.http_context = join(split(path, "/"), "/"); }},
    Flag{"--token", "SECRET", "Require this bearer token of HTTP requests (or set SETSUNA_TOKEN)",
         [](Request& r, Text token) { r.input.token = parse_text(token); }},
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
};

constexpr std::array alert_options{
    Flag{"--name", "NAME", "The rule's name in events and status (the stream's)",
         [](Request& r, Text name) { r.alert.name = parse_text(name); }},
    Flag{"--where", "\"COLUMN OP VALUE\"", "Look only at such records; others are neither a match nor a miss",
         [](Request& r, Text trigger) { r.alert.where.emplace_back(trigger); },
         Flag::Use::repeatable},
    Flag{"--per", "COLUMNS", "Keep all that follows apart for each key",
         [](Request& r, Text names) { r.alert.per = parse_names(names); }},
    Flag{"--cooldown", "DURATION", "At most one event in this time",
         [](Request& r, Text duration) { r.alert.cooldown = parse_duration(duration); }},
    Flag{"--for", "DURATION", "The condition must have held this long, with no miss",
         [](Request& r, Text duration) { r.alert.hold_for = parse_duration(duration); }},
    Flag{"--on-change", "", "One firing event when it starts to hold, one resolved when it stops",
         [](Request& r, Text on) { r.alert.on_change = parse_switch(on); }},
    Flag{"--every", "DURATION", "Run the query on a timer; each row is a match",
         [](Request& r, Text duration) { r.alert.every = parse_length(duration); }},
    Flag{"--absent", "DURATION", "Fire when nothing has matched for this long",
         [](Request& r, Text duration) { r.alert.absent = parse_length(duration); }},
    Flag{"--expect", "FILE", "Keys for --absent to wait for from the start, one on a line",
         [](Request& r, Text path) { r.alert.expect = path; }},
    Flag{"--forget", "DURATION", "Stop waiting for a key that has been silent this long",
         [](Request& r, Text duration) { r.alert.forget = parse_length(duration); }},
};

constexpr std::array action_options{
    Flag{"-event", "COMMAND", "Run this for each event, with the record as its last argument",
         [](Request& r, Text command) { r.actions.script = command; }},
    Flag{"-argtype", "JSON|CSV", "Form of that argument (JSON)",
         [](Request& r, Text form) { r.actions.argument = static_cast<ActionSettings::Argument>(parse_choice(form, {"JSON", "CSV"})); }},
    Flag{"--jobs", "N", "Most scripts running at once (8)",
         [](Request& r, Text count) { r.actions.jobs = static_cast<int>(parse_integer(count, 1, most_jobs)); }},
    Flag{"--event-timeout", "DURATION", "Kill a script after this long; 0 for never (5m)",
         [](Request& r, Text duration) { r.actions.script_timeout = parse_duration(duration); }},
    Flag{"-eventquery", "SQL", "Print this query's rows for each event",
         [](Request& r, Text sql) { r.actions.query = sql; }},
    Flag{"--webhook", "URL", "Post each event there as JSON; may be repeated",
         [](Request& r, Text url) { r.actions.webhooks.emplace_back(parse_text(url)); },
         Flag::Use::repeatable},
};

constexpr std::array rollup_options{
    Flag{"--rollup", "SQL", "Print totals for each group and period, instead of keeping records; may be repeated",
         [](Request& r, Text sql) { r.rollups.push_back({std::string(sql), "--rollup"}); },
         Flag::Use::repeatable},
};

constexpr std::array other_options{
    Flag{"--admin", "[ADDR:PORT]", "Serve the web console and its API (127.0.0.1:8000)", set_admin},
    Flag{"--explain", "", "Print how each query will run and what it costs, and exit",
         [](Request& r, Text on) { r.explains = parse_switch(on); }},
    Flag{"-debug", "on|only", "Print each step, beside the events or instead of them",
         [](Request& r, Text mode) { r.process.debug = static_cast<Debug>(parse_choice(mode, {"off", "on", "only"})); }},
    Flag{"-errorlog", "FILE", "Append errors to this file instead of stderr",
         [](Request& r, Text path) { r.process.error_log = path; }},
    Flag{"--standalone", "", "Share nothing with other processes",
         [](Request& r, Text on) { r.process.standalone = parse_switch(on); }},
};

constexpr std::array look_options{
    Flag{"--output", "table|json|csv", "Form of the result (a table; for sql into a pipe, JSON lines); csv is for sql",
         [](Request& r, Text form) { r.output = static_cast<OutputForm>(parse_choice(form, {"table", "json", "csv"})); }},
    Flag{"--watch", "DURATION", "Ask again this often",
         [](Request& r, Text duration) { r.watch = parse_length(duration); }},
};

constexpr std::array common_options{
    Flag{"-masterport", "N", "With -dbport, the name of the shared database (10027)",
         [](Request& r, Text port) { r.process.database.master_port = parse_port(port); }},
    Flag{"-dbport", "N", "The other half of that name (9092)",
         [](Request& r, Text port) { r.process.database.db_port = parse_port(port); }},
    Flag{"--query-timeout", "DURATION", "Deadline for one run of a query; 0 for none (10s)",
         [](Request& r, Text duration) { r.query_timeout = parse_duration(duration); }},
    Flag{"-help", "", "Print this help", choose<Task::help>},
    Flag{"--version", "", "Print the version", choose<Task::version>},
};
// clang-format on

constexpr std::array groups{
    OptionGroup{"Records", record_options},
    OptionGroup{"Formats (instead of splitting at a separator)", format_options},
    OptionGroup{"Enrichment", enrich_options},
    OptionGroup{"Replay", replay_options},
    OptionGroup{"Servers (instead of standard input)", server_options},
    OptionGroup{"Conditions (each may be repeated; all must hold)", condition_options, true, false,
                true},
    OptionGroup{"Alerts (without these, each match is an event)", alert_options, true, false, true},
    OptionGroup{"Actions (with none, an event is printed as JSON)", action_options, true, false,
                true},
    OptionGroup{"Rollups", rollup_options},
    OptionGroup{"Other", other_options},
    OptionGroup{"For setsuna sql and setsuna status", look_options, false, true},
    OptionGroup{"For all", common_options, true, true}};

}  // namespace

std::span<const OptionGroup> option_groups() { return groups; }

}  // namespace setsuna
