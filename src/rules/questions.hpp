#pragma once

#include <optional>
#include <string>
#include <vector>

#include "setsuna/base/report.hpp"
#include "setsuna/rules/rule.hpp"

namespace setsuna {

constexpr int most_event_rows = 100;

/// A rule's queries. They are asked at the stream's present time, and one that fails is reported.
class Questions {
 public:
  /// Throws Error.
  Questions(const Condition& condition, bool on_timer, const RuleContext& context);

  [[nodiscard]] bool empty() const { return questions_.empty(); }
  [[nodiscard]] const sql::Query& first() const { return *questions_.front().query; }

  /// The furthest of any. One that names no time looks as far as its window goes.
  [[nodiscard]] Duration look_back() const;

  enum class Rows { unwanted, wanted };
  /// Whether all hold for a record. There is no answer if one fails.
  std::optional<bool> hold(Row record, Rows rows = Rows::unwanted);
  /// The first rows for a record that they hold for, as an event has them. It asks again, unless
  /// the last `hold` wanted them.
  const std::string& rows(Row record);
  /// Until this is called there are no rows, as no action would read them.
  void keep_rows() { keeps_rows_ = true; }

  /// Gives `read` each row of the first that counts as a match. Returns false if it fails.
  bool read_matches(absl::FunctionRef<void(const sql::ResultRow&)> read);

  /// Returns whether none ever failed.
  bool finish();

 private:
  struct Question {
    [[nodiscard]] bool accepts(const sql::ResultRow& row) const;

    sql::Query* query;
    bool counts;
  };

  bool run(sql::Query& query, std::optional<Row> record,
           absl::FunctionRef<bool(const sql::ResultRow&)> read);
  void keep_row(const sql::ResultRow& row);

  RuleContext context_;
  std::vector<Question> questions_;
  RepeatedFault failures_{"failed queries"};

  bool keeps_rows_ = false;
  /// In the last `hold`.
  int rows_wanted_ = 0;
  int rows_kept_ = 0;
  std::string rows_;
};

}  // namespace setsuna
