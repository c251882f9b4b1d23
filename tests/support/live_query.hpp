#pragma once

#include "setsuna/sql/database.hpp"
#include "support/support.hpp"

namespace setsuna {

/// One query over a stream `pipe`, asked for each record as the engine would ask it.
class LiveQuery {
 public:
  struct Settings {
    Duration window = 10min;
    sql::Evaluation evaluation = sql::Evaluation::maintained;
    sql::Demand demand = sql::Demand::all_rows;
    Duration timeout = 10s;
  };

  LiveQuery(const std::string& columns, const std::string& text, const Settings& settings)
      : columns_(split(columns, " ")),
        window_("pipe", settings.window),
        database_(settings.timeout, window_) {
    window_.schema().add(columns_);
    query_ = &database_.add({"-query", text, &window_, settings.demand, settings.evaluation});
    database_.prepare();
  }
  LiveQuery(const std::string& columns, const std::string& text) : LiveQuery(columns, text, {}) {}

  /// Sends one batch. Gives the result for each record that `asked` picks: rows with `; ` between,
  /// values with `|`, or `failed: ` and why.
  template <typename Asked>
  Texts send(const std::vector<Arrival>& records, const Asked& asked) {
    Texts results;
    window_.append(place(make_batch(columns_, records)), window_.now());
    std::optional<Row> last;
    while (const auto record = window_.reveal()) {
      if (asked(record->id())) results.push_back(ask(*record));
      last = record;
    }
    database_.catch_up({window_.now(), last});
    window_.release();
    return results;
  }
  Texts send(const std::vector<Arrival>& records) {
    return send(records, [](RowId) { return true; });
  }

  void idle(Duration time) {
    window_.advance(start_time + time);
    database_.expire();
    window_.release();
  }

  /// Asks again for the record so many before the newest, if that is still in the window.
  std::string ask_again(RowId back) {
    const RowId id = window_.end() - 1 - back;
    return id < window_.begin() ? "gone" : ask(Window::Cursor(window_).at(id));
  }

  [[nodiscard]] const sql::Query& query() const { return *query_; }
  [[nodiscard]] int64_t rows_visited() const { return query_->rows_visited(); }

 private:
  std::string ask(Row record) {
    Texts rows;
    try {
      query_->run({window_.now(), record}, [&](const sql::ResultRow& row) {
        Texts values;
        for (int i = 0; i < row.size(); ++i)
          values.push_back(row.value(i).is_null() ? "NULL" : to_text(row.value(i)));
        rows.push_back(join(values, "|"));
        return true;
      });
    } catch (const Error& error) {
      return std::string("failed: ") + error.what();
    }
    return join(rows, "; ");
  }

  Columns columns_;
  Window window_;
  sql::Database database_;
  sql::Query* query_;
};

/// Sends the records in random batches, with idle moments between.
template <typename Asked>
Texts send_in_pieces(LiveQuery& query, const std::vector<Arrival>& records, Dice& dice,
                     const Asked& asked) {
  Texts results;
  for (auto next = records.begin(); next != records.end();) {
    if (dice.one_in(3)) query.idle(next->time - dice.below(2) * 1s);
    const auto end =
        next + std::min<int64_t>(1 + dice.below(dice.one_in(2) ? 3 : 40), records.end() - next);
    for (std::string& result : query.send({std::exchange(next, end), end}, asked))
      results.push_back(std::move(result));
  }
  return results;
}

/// The result at the last of some records, which have commas between and come a second apart.
/// Maintained and plain evaluation must agree on it.
inline std::string answer(const std::string& columns, const std::string& records,
                          const std::string& text) {
  std::vector<Arrival> arrivals;
  for (const std::string& fields : split(records, ","))
    arrivals.push_back({std::ssize(arrivals) * 1s, fields});
  std::string result = LiveQuery(columns, text).send(arrivals).back();
  EXPECT_EQ(result,
            LiveQuery(columns, text, {.evaluation = sql::Evaluation::plain}).send(arrivals).back())
      << text;
  return result;
}

}  // namespace setsuna
