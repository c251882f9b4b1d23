#include "questions.hpp"

#include "setsuna/base/text.hpp"
#include "setsuna/record/json.hpp"
#include "setsuna/rules/easy_query.hpp"

namespace setsuna {

Questions::Questions(const Condition& condition, bool on_timer, const RuleContext& context)
    : context_(context) {
  for (const auto& [language, text] : condition.queries) {
    const bool easy = language == Condition::Query::Language::easy;
    sql::QuerySpec spec{"-query", text, &context.stream,
                        on_timer ? sql::Demand::all_rows : sql::Demand::first_rows};
    if (easy) {
      spec.origin = "-easyquery " + quote(text, '"');
      spec.text = at_place(spec.origin, [&, &call = text] { return expand_easy_query(call); });
    }
    const Question question{&context.database.add(std::move(spec)), condition.count && !easy};
    if (const auto field = on_timer ? question.query->named_field() : std::nullopt) {
      throw Error(
          "-query: --every asks for no record, so :{0} has no value\n  GROUP BY {0} gives a row "
          "for each",
          *field);
    }
    if (!on_timer && !question.counts && question.query->always_returns_row()) {
      report(
          fmt::format("warning: -query \"{}\" always returns a row, so it always holds\n"
                      "  add -count to test its first value, or a HAVING to test its aggregates",
                      text));
    }
    questions_.push_back(question);
  }
}

Duration Questions::look_back() const {
  Duration furthest{};
  for (const Question& question : questions_) {
    for (const auto& [window, own] : question.query->reads())
      furthest = std::max(furthest, own.most > Duration() ? std::min(own.most, window->length())
                                                          : window->length());
  }
  return furthest;
}

bool Questions::Question::accepts(const sql::ResultRow& row) const {
  return !counts || holds(row.value(0), Relation::at_least, Value(int64_t{1})) == true;
}

std::optional<bool> Questions::hold(Row record, Rows rows) {
  rows_wanted_ = keeps_rows_ && rows == Rows::wanted ? most_event_rows : 0;
  rows_.clear();
  rows_kept_ = 0;
  for (const Question& question : questions_) {
    bool held = false;
    const bool answered = run(*question.query, record, [&](const sql::ResultRow& row) {
      held = held || question.accepts(row);
      if (held && rows_kept_ < rows_wanted_) keep_row(row);
      return held && rows_kept_ < rows_wanted_;
    });
    if (!answered) return std::nullopt;
    if (!held) return false;
  }
  return true;
}

const std::string& Questions::rows(Row record) {
  if (keeps_rows_ && rows_wanted_ == 0) hold(record, Rows::wanted);
  return rows_;
}

bool Questions::read_matches(absl::FunctionRef<void(const sql::ResultRow&)> read) {
  const Question& question = questions_.front();
  return run(*question.query, std::nullopt, [&](const sql::ResultRow& row) {
    if (question.accepts(row)) read(row);
    return true;
  });
}

bool Questions::run(sql::Query& query, std::optional<Row> record,
                    absl::FunctionRef<bool(const sql::ResultRow&)> read) {
  const sql::Moment moment{context_.stream.now(), record};
  Printer& printer = context_.printer;
  if (printer.debugging()) printer.debug(moment.now, "-query SQL", query.spec().text);
  // Earlier events must not wait in a buffer while a scan takes its time.
  if (query.cost() == sql::Cost::scan) printer.flush();
  try {
    query.run(moment, read);
    return true;
  } catch (const Error& error) {
    context_.counters.failed_queries.bump();
    failures_.add(query.failure_message(moment, error));
    return false;
  }
}

void Questions::keep_row(const sql::ResultRow& row) {
  rows_ += rows_kept_++ == 0 ? "{" : ",{";
  for (int column = 0; column < row.size(); ++column) {
    append_json_key(rows_, row.name(column));
    append_json(rows_, row.value(column));
  }
  rows_ += '}';
}

bool Questions::finish() {
  failures_.summarize();
  return failures_.count() == 0;
}

}  // namespace setsuna
