#include "setsuna/rules/rule.hpp"

#include "setsuna/base/text.hpp"
#include "setsuna/record/json.hpp"
#include "setsuna/rules/easy_query.hpp"

namespace setsuna {
namespace {

constexpr int most_event_rows = 100;

}  // namespace

Rule::Rule(const Condition& condition, const Window& stream, sql::Database& database,
           Printer& printer, RuleCounters& counters)
    : stream_(stream),
      printer_(printer),
      counters_(counters),
      triggers_(condition.triggers.begin(), condition.triggers.end()) {
  for (const auto& [language, text] : condition.queries) {
    const bool easy = language == Condition::Query::Language::easy;
    sql::QuerySpec spec{"-query", text, &stream, sql::Demand::first_rows};
    if (easy) {
      spec.origin = "-easyquery " + quote(text, '"');
      spec.text = at_place(spec.origin, [&, &call = text] { return expand_easy_query(call); });
    }
    const Question question{&database.add(std::move(spec)), condition.count && !easy};
    if (!question.counts && question.query->always_returns_row()) {
      report(
          fmt::format("warning: -query \"{}\" always returns a row, so it always holds\n"
                      "  add -count to test its first value, or a HAVING to test its aggregates",
                      text));
    }
    questions_.push_back(question);
  }
}

void Rule::add_action(std::unique_ptr<EventSink> action) {
  if (action->wants_rows()) rows_wanted_ = most_event_rows;
  actions_.push_back(std::move(action));
}

void Rule::prepare() {
  for (Trigger& trigger : triggers_) trigger.prepare(stream_);
}

void Rule::ask(Row record) {
  const sql::Moment moment{stream_.now(), record};
  counters_.passed_triggers.bump();
  rows_.clear();
  rows_kept_ = 0;
  for (const Question& question : questions_) {
    if (!holds(question, moment)) return;
  }
  counters_.passed_queries.bump();
  for (const auto& action : actions_) action->deliver({stream_.name(), moment.now, record, rows_});
}

bool Rule::holds(const Question& question, const sql::Moment& moment) {
  sql::Query& query = *question.query;
  if (printer_.debugging()) printer_.debug(moment.now, "-query SQL", query.spec().text);
  // Earlier events must not wait in a buffer while a scan takes its time.
  if (query.cost() == sql::Cost::scan) printer_.flush();

  bool held = false;
  try {
    query.run(moment, [&](const sql::ResultRow& row) {
      held = held || !question.counts ||
             setsuna::holds(row.value(0), Relation::at_least, Value(int64_t{1})) == true;
      if (held && rows_kept_ < rows_wanted_) keep_row(row);
      return held && rows_kept_ < rows_wanted_;
    });
  } catch (const Error& error) {
    counters_.failed_queries.bump();
    failures_.add(query.failure_message(*moment.record, error));
    return false;
  }
  return held;
}

void Rule::keep_row(const sql::ResultRow& row) {
  rows_ += rows_kept_++ == 0 ? "{" : ",{";
  for (int column = 0; column < row.size(); ++column) {
    append_json_key(rows_, row.name(column));
    append_json(rows_, row.value(column));
  }
  rows_ += '}';
}

bool Rule::finish() {
  bool complete = failures_.count() == 0;
  for (const auto& action : actions_) complete = action->finish() && complete;
  failures_.summarize();
  return complete;
}

void Rule::abandon(EventSink::Haste haste) {
  for (const auto& action : actions_) action->abandon(haste);
}

}  // namespace setsuna
