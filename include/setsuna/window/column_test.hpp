#pragma once

#include <utility>

#include "setsuna/record/order.hpp"
#include "setsuna/window/row.hpp"

namespace setsuna {

/// Compares a column with a constant, straight from the row.
class ColumnTest {
 public:
  ColumnTest(ColumnId column, Relation relation, Value constant)
      : column_(column), relation_(relation), constant_(constant) {}

  [[nodiscard]] Value constant() const { return constant_.get(); }
  void set_constant(Value constant) {
    constant_.assign(constant);
    judged_time_ = Instant::min();
  }

  bool passes(Row row) {
    if (column_ != time_column) return judge(row);
    // Neighbouring rows mostly share their time.
    if (std::exchange(judged_time_, row.time()) != row.time()) verdict_ = judge(row);
    return verdict_;
  }

 private:
  bool judge(Row row) {
    return holds(reader_.read(row, column_), relation_, constant_.get()) == true;
  }

  ColumnId column_;
  Relation relation_;
  OwnedValue constant_;
  ColumnReader reader_;
  Instant judged_time_ = Instant::min();
  bool verdict_ = false;
};

}  // namespace setsuna
