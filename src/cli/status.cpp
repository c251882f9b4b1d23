#include <cmath>

#include "inspect.hpp"
#include "setsuna/base/duration.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/inspect/snapshot.hpp"

namespace setsuna {
namespace {

/// The span over which a stream's rate is taken.
constexpr Duration rate_span = std::chrono::seconds(10);

Value count(const Counter& counter) { return Value(counter.get()); }

void add_row(ResultWriter& table, std::initializer_list<Value> values) {
  for (const Value value : values) table.add(value);
}

ResultWriter list_processes(const Snapshot& snapshot, OutputForm form) {
  ResultWriter table(
      form, {"pid", "state", "stream", "input", "started", "accepted", "skipped", "rejected"});
  for (const share::Card* card : snapshot.processes()) {
    const share::Profile& profile = card->profile();
    if (profile.input.empty()) continue;
    const InputCounters& input = card->board().counters.input;
    add_row(table, {Value(int64_t{profile.pid}), Value(card->is_alive() ? "running" : "ended"),
                    Value(profile.stream), Value(profile.input),
                    Value(TimestampWriter().write(profile.started)), count(input.accepted),
                    count(input.skipped), count(input.rejected)});
  }
  return table;
}

double records_per_second(const Window& window, Instant started) {
  const Duration span = std::clamp<Duration>(std::min(window.now() - started, window.length()),
                                             std::chrono::seconds(1), rate_span);
  Window::Cursor rows(window);
  RowId first = window.end();
  while (first > window.begin() && rows.at(first - 1).time() > window.now() - span) --first;
  return std::round(static_cast<double>(window.end() - first) /
                    std::chrono::duration<double>(span).count() * 10) /
         10;
}

ResultWriter list_streams(Snapshot& snapshot, OutputForm form) {
  ResultWriter table(
      form, {"stream", "atime", "rows", "rows_per_second", "memory_bytes", "rejected", "columns"});
  for (const std::string& name : snapshot.stream_names()) {
    const Window& window = snapshot.read(name);
    if (window.gap()) report(*window.gap());
    Instant started = snapshot.now();
    int64_t rejected = 0;
    for (const share::Card* card : snapshot.processes()) {
      if (!same_name(card->profile().stream, name)) continue;
      started = std::min(started, card->profile().started);
      rejected += card->board().counters.input.rejected.get();
    }
    add_row(
        table,
        {Value(name), Value(format_duration(window.length())), Value(window.end() - window.begin()),
         Value(records_per_second(window, started)), Value(static_cast<int64_t>(window.bytes())),
         Value(rejected), Value(join(window.schema().names(), " "))});
  }
  return table;
}

ResultWriter list_rules(const Snapshot& snapshot, OutputForm form) {
  ResultWriter table(form, {"pid", "name", "seen", "passed_triggers", "passed_queries",
                            "failed_queries", "events", "suppressed", "firing", "actions_succeeded",
                            "actions_failed", "actions_timed_out", "rule"});
  for (const share::Card* card : snapshot.processes()) {
    if (!card->is_alive() || card->profile().rule_name.empty()) continue;
    const RuleCounters& rule = card->board().counters.rule;
    const ActionCounters& actions = card->board().counters.actions;
    const std::string& condition = card->profile().rule;
    add_row(table,
            {Value(int64_t{card->profile().pid}), Value(card->profile().rule_name),
             count(rule.seen), count(rule.passed_triggers), count(rule.passed_queries),
             count(rule.failed_queries), count(rule.events), count(rule.suppressed),
             count(rule.firing), count(actions.succeeded), count(actions.failed),
             count(actions.timed_out), Value(condition.empty() ? "every record" : condition)});
  }
  return table;
}

ResultWriter list_daemons(const Snapshot& snapshot, OutputForm form) {
  ResultWriter table(form, {"pid", "dropped", "failed", "looped", "unused", "file"});
  for (const share::Card* card : snapshot.processes()) {
    if (card->profile().file.empty()) continue;
    const auto& [dropped, failed, looped, unused] = card->board().counters.routing;
    add_row(table, {Value(int64_t{card->profile().pid}), count(dropped), count(failed),
                    count(looped), count(unused), Value(card->profile().file)});
  }
  return table;
}

ResultWriter list_outputs(const Snapshot& snapshot, OutputForm form) {
  ResultWriter table(
      form, {"pid", "state", "sent", "waiting_bytes", "retries", "set_aside", "dropped", "output"});
  for (const share::Card* card : snapshot.processes()) {
    if (card->profile().output.empty()) continue;
    const OutputCounters& output = card->board().counters.output;
    add_row(table, {Value(int64_t{card->profile().pid}),
                    Value(output.is_failing.get() != 0 ? "failing" : "ok"), count(output.sent),
                    count(output.waiting_bytes), count(output.retries), count(output.set_aside),
                    count(output.dropped), Value(card->profile().output)});
  }
  return table;
}

ResultWriter list_rollups(const Snapshot& snapshot, OutputForm form) {
  Columns names{"pid", "name"};
  for (const auto& [name, counter] : RollupCounters::all) names.emplace_back(name);
  ResultWriter table(form, names);
  for (const share::Card* card : snapshot.processes()) {
    if (card->profile().rollup.empty()) continue;
    add_row(table, {Value(int64_t{card->profile().pid}), Value(card->profile().rollup)});
    for (const auto& [name, counter] : RollupCounters::all)
      table.add(count(card->board().counters.rollup.*counter));
  }
  return table;
}

}  // namespace

std::string status(const Request& request, OutputForm form) {
  Snapshot snapshot(request.process.database);
  std::vector<std::pair<const char*, ResultWriter>> sections;
  sections.emplace_back("processes", list_processes(snapshot, form));
  sections.emplace_back("streams", list_streams(snapshot, form));
  sections.emplace_back("rules", list_rules(snapshot, form));
  const auto has = [&](const std::string share::Profile::*part) {
    return std::ranges::any_of(snapshot.processes(),
                               [&](const auto* card) { return !(card->profile().*part).empty(); });
  };
  if (has(&share::Profile::rollup)) sections.emplace_back("rollups", list_rollups(snapshot, form));
  if (has(&share::Profile::file)) sections.emplace_back("routing", list_daemons(snapshot, form));
  if (has(&share::Profile::output)) sections.emplace_back("outputs", list_outputs(snapshot, form));
  std::vector<std::string> parts;
  for (auto& [title, table] : sections) {
    const std::string rows = table.finish();
    parts.push_back(form == OutputForm::json
                        ? fmt::format("\"{}\":[{}]", title, join(split(rows, "\n"), ","))
                        : fmt::format("{}\n{}", upper_case(title), rows));
  }
  if (form == OutputForm::json) return "{" + join(parts, ",") + "}\n";
  return snapshot.processes().empty() ? fmt::format("{}\n", nothing_runs) : join(parts, "\n");
}

}  // namespace setsuna
