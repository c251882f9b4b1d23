#include "kinds.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/record/json.hpp"

namespace setsuna {
namespace {

/// Prints the result of `-eventquery` as one line.
class QueryAction final : public EventSink {
 public:
  QueryAction(sql::Query& query, const ActionContext& context)
      : query_(query), printer_(context.printer), counters_(context.counters) {}

  void deliver(const Event& event) override {
    printer_.debug(event.time, "-eventquery", query_.spec().text);
    if (query_.cost() == sql::Cost::scan) printer_.flush();
    rows_.clear();
    keys_.clear();
    const sql::Moment moment{event.time, event.record};
    const Outcome outcome = event.outcome_of("eventquery");
    try {
      query_.run(moment, [&](const sql::ResultRow& row) {
        append_row(row);
        return true;
      });
    } catch (const Error& error) {
      counters_.failed.add();
      outcome.tell(Outcome::State::failed, error.what());
      return failures_.add(query_.failure_message(moment, error));
    }
    printer_.print([&](std::string& line) { line.append("[").append(rows_).append("]"); });
    counters_.succeeded.add();
    outcome.tell(Outcome::State::succeeded);
  }

  bool finish() override {
    failures_.summarize();
    return failures_.count() == 0;
  }

 private:
  void append_row(const sql::ResultRow& row) {
    if (keys_.empty()) {
      for (int column = 0; column < row.size(); ++column)
        keys_.push_back(upper_case(row.name(column)));
    }
    rows_ += rows_.empty() ? "{" : ",{";
    for (int column = 0; column < row.size(); ++column) {
      append_json_key(rows_, keys_[static_cast<size_t>(column)]);
      const Value value = row.value(column);
      append_json(rows_, value.is_number() ? Value(to_text(value)) : value);
    }
    rows_ += '}';
  }

  sql::Query& query_;
  Printer& printer_;
  ActionCounters& counters_;
  RepeatedFault failures_{"failed event queries"};
  std::vector<std::string> keys_;
  std::string rows_;
};

}  // namespace

void add_query_action(const ActionSettings& settings, const ActionContext& context,
                      Actions& actions) {
  if (!settings.query) return;
  actions.push_back(std::make_unique<QueryAction>(
      context.database.add({"-eventquery", *settings.query, &context.stream}), context));
}

}  // namespace setsuna
