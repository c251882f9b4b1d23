#pragma once

#include <vector>

#include "program.hpp"
#include "setsuna/record/order.hpp"

namespace setsuna::sql {

/// The tests of a total against a number, such as `n >= 5`, without which a planned query gives no
/// row. They mostly fail, and SQLite then need not run.
class Thresholds {
 public:
  Thresholds(Workspace& workspace, const Node& query);

  [[nodiscard]] bool are_met(const Moment& moment) const {
    return std::ranges::all_of(tests_, [&](const Test& test) {
      return holds(test.total->value(moment), test.relation, test.number) == true;
    });
  }

 private:
  struct Test {
    const Parameter* total;
    Relation relation;
    Value number;
  };

  std::vector<Test> tests_;
};

}  // namespace setsuna::sql
