#pragma once

#include <memory>
#include <string>
#include <vector>

#include "setsuna/base/counters.hpp"
#include "setsuna/base/printer.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/rules/event.hpp"
#include "setsuna/rules/trigger.hpp"
#include "setsuna/sql/database.hpp"

namespace setsuna {

/// All of it must hold.
struct Condition {
  struct Query {
    enum class Language { sql, easy };

    Language language;
    std::string text;
  };

  std::vector<std::string> triggers;
  std::vector<Query> queries;
  /// An SQL query holds if its first value is at least 1, not if it has a row.
  bool count = false;
};

/// Tests each record of a stream, and tells its actions of those that match. Engine thread only.
class Rule {
 public:
  /// Throws Error for a mistake in the condition.
  Rule(const Condition& condition, const Window& stream, sql::Database& database, Printer& printer,
       RuleCounters& counters);

  void add_action(std::unique_ptr<EventSink> action);

  [[nodiscard]] const std::vector<Trigger>& triggers() const { return triggers_; }

  /// Call it when the stream has gained columns. Throws Error if a trigger's is not among them.
  void prepare();

  /// The record is the newest that the stream has revealed.
  void test(Row record) {
    counters_.seen.bump();
    for (Trigger& trigger : triggers_) {
      if (printer_.debugging())
        printer_.debug(record.time(), "-trigger Query", trigger.describe(record));
      if (!trigger.passes(record)) return;
    }
    ask(record);
  }

  /// Waits for the actions. Returns whether every query was answered and every event acted on.
  bool finish();
  /// Any thread may call it.
  void abandon(EventSink::Haste haste);

 private:
  struct Question {
    sql::Query* query;
    bool counts;
  };

  void ask(Row record);
  bool holds(const Question& question, const sql::Moment& moment);
  void keep_row(const sql::ResultRow& row);

  const Window& stream_;
  Printer& printer_;
  RuleCounters& counters_;
  std::vector<Trigger> triggers_;
  std::vector<Question> questions_;
  std::vector<std::unique_ptr<EventSink>> actions_;
  RepeatedFault failures_{"failed queries"};

  int rows_wanted_ = 0;
  int rows_kept_ = 0;
  std::string rows_;
};

}  // namespace setsuna
