#include "setsuna/engine/engine.hpp"

#include <unistd.h>

#include "setsuna/base/duration.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/json.hpp"

namespace setsuna {
namespace {

constexpr Duration column_patience = std::chrono::seconds(10);

void report_awaited(const UnknownColumn& column) {
  report(fmt::format("{}\n  it counts as NULL until a record brings it", column.what()));
}

std::string describe(const Condition& condition) {
  std::vector<std::string> parts = condition.triggers;
  for (const Condition::Query& query : condition.queries)
    parts.push_back(join(split(query.text, " \t\n"), " "));
  return setsuna::join(parts, "; ");
}

}  // namespace

Engine::Engine(const Pipeline& pipeline, Printer& printer)
    : pipeline_(pipeline),
      printer_(printer),
      format_(outline_format(pipeline.input.records)),
      streams_(pipeline, format_.columns),
      database_(pipeline.query_timeout, streams_.own(),
                [this](std::string_view name) { return streams_.open(name); }),
      rule_(pipeline.condition, pipeline.alert,
            {streams_.own(), database_, printer, counters().rule, pace_}),
      knows_columns_(!streams_.own().schema().columns().empty()) {
  if (format_.scales_sizes) rule_.refuse_sizes();
  for (auto& action : make_actions(pipeline.actions, pipeline.alert != AlertSettings(),
                                   {streams_.own(), database_, printer, counters().actions})) {
    rule_.add_action(std::move(action));
  }
  fit_windows();
  keep_named_columns();
}

void Engine::keep_named_columns() {
  for (const std::string& name : rule_.named_columns()) streams_.own().schema().keep(name);
  for (const auto& query : database_.queries()) {
    for (const std::string& name : query->named_columns()) {
      streams_.own().schema().keep(name);
      for (const auto& [stream, look_back] : query->reads())
        streams_.window_of(*stream).schema().keep(name);
    }
  }
}

void Engine::fit_windows() {
  Window& own = streams_.own();
  for (const auto& query : database_.queries()) {
    for (const auto& [stream, look_back] : query->reads()) {
      streams_.need(*stream, look_back.least);
      if (stream != &own) continue;
      if (!pipeline_.window) own.set_length(std::max(own.length(), look_back.most));
      if (look_back.least <= own.length()) continue;
      throw Error(
          "{0}: it looks back {1}, but -atime keeps only {2}\n  use -atime {1}, or leave -atime "
          "out",
          query->spec().origin, format_duration(look_back.least), format_duration(own.length()));
    }
  }
}

void Engine::join(Instant now) {
  streams_.join(now);
  prepare();
}

void Engine::start(Instant now, std::string input) {
  streams_.publish({.pid = getpid(),
                    .started = now,
                    .input = std::move(input),
                    .rule_name = rule_.name(),
                    .rule = describe(pipeline_.condition)});
  if (!pipeline_.replays()) start_clock(now);
}

void Engine::start_clock(Instant now) {
  clock_runs_ = true;
  streams_.own().advance(now);
  rule_.start();
}

void Engine::prepare() {
  while (knows_columns_ && streams_.version() != prepared_version_) {
    try {
      rule_.prepare_triggers();
      database_.prepare();
      rule_.prepare_key();
      prepared_version_ = streams_.version();
    } catch (const UnknownColumn& unknown) {
      // Another process or a later record may yet bring it, and a server has promised to go on.
      const bool is_own = unknown.stream == &streams_.own();
      const bool may_come =
          format_.keys != Keys::fixed || (pipeline_.input.serves() && format_.columns.empty());
      if (is_own && !may_come) throw;
      if (is_own && format_.keys != Keys::fixed) {
        awaited_until_ = Instant::min();
      } else if (unknown.name.find('.') == std::string::npos) {
        report_awaited(unknown);
      }
      streams_.window_of(*unknown.stream).await_column(unknown.name);
    }
  }
}

/// Where columns come and go it is no news that one is missing, until it has been so for a while.
void Engine::tell_of_awaited(Instant now) {
  if (awaited_until_ == Instant::min()) awaited_until_ = now + column_patience;
  // A replay covers that while in no time, and reports at its end.
  if (!awaited_until_ || now < *awaited_until_ || pipeline_.replays()) return;
  awaited_until_.reset();
  const Window& own = streams_.own();
  for (const std::string& name : own.schema().awaited()) {
    report_awaited(own.no_column(name));
  }
}

/// Returns whether that is a failure. A key that a log of objects merely never had is none.
bool Engine::report_columns_that_never_came() {
  bool failed = false;
  for (const Window& window : streams_.all()) {
    for (const std::string& name : window.schema().awaited()) {
      report(fmt::format("no record ever had {}: {}", name, window.no_column(name).what()));
      failed = failed || &window != &streams_.own() || format_.keys != Keys::free;
    }
  }
  return failed;
}

bool Engine::accept(Batch batch) {
  Window& window = streams_.own();
  if (!clock_runs_) start_clock(batch.view().time(0));
  wake_before(batch.view().time(0));
  // First let the rows go that have expired by now, and their columns with them.
  if (format_.keys == Keys::free && batch.view().time(0) > window.now()) idle(batch.view().time(0));
  streams_.append(batch);
  const bool first = !std::exchange(knows_columns_, true);
  try {
    prepare();
  } catch (const UnknownColumn& error) {
    if (!first || pipeline_.input.serves()) throw;
    throw Error(
        "{}\n  The first record has {}, starting with \"{}\".\n  -sep sets the separator, and "
        "-offset N skips a title",
        error.what(), count_of(std::ssize(*batch.columns), "field"),
        excerpt(batch.view().field(0, 0).text));
  }

  test_records(batch);
  streams_.release(window.now());
  tell_of_awaited(window.now());
  return true;
}

void Engine::test_records(const Batch& batch) {
  Window& window = streams_.own();
  std::optional<Row> last;
  for (size_t index = 0; const std::optional<Row> record = window.reveal(); ++index) {
    if (printer_.debugging())
      debug_input(*record, index < batch.originals.size() ? &batch.originals[index] : nullptr);
    rule_.test(*record);
    last = record;
    if (!rule_.has_timers()) continue;
    if (const auto next = window.next_time(); next > window.now()) wake_before(*next);
  }
  printer_.flush();
  database_.catch_up({window.now(), last});
}

void Engine::wake_before(Instant time) {
  Window& own = streams_.own();
  for (Instant due = rule_.due(); due < time; due = rule_.due()) {
    // Other writers' rows cannot come in between those of one batch.
    own.next_time() ? own.advance(due) : streams_.advance(std::max(due, own.now()));
    prepare();
    pace_.next = time;
    rule_.wake();
  }
}

void Engine::debug_input(Row record, const std::string* line) {
  if (line != nullptr) return printer_.debug(record.time(), "Pipe Input", *line);
  std::string json;
  JsonRecordWriter().append(json, record.record());
  printer_.debug(record.time(), "Server Input", json);
}

void Engine::end_input() {
  if (clock_runs_) wake_before(streams_.own().now() + Duration(1));
  printer_.flush();
}

void Engine::idle(Instant now) {
  wake_before(now);
  printer_.flush();
  streams_.advance(now);
  database_.expire();
  streams_.release(now);
  tell_of_awaited(now);
}

bool Engine::finish(Instant now) {
  const bool found_streams = streams_.finish(now);
  const bool found_all = !report_columns_that_never_came() && found_streams;
  return rule_.finish() && found_all;
}

std::string Engine::explain() const {
  const Window& own = streams_.own();
  std::string text = fmt::format("stream {} keeps {}", own.name(), format_duration(own.length()));
  for (const auto& query : database_.queries()) {
    text +=
        fmt::format("\n\n{}: {}\n{}", query->spec().origin, query->spec().text, query->explain());
  }
  return text;
}

}  // namespace setsuna
