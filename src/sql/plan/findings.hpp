#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "state.hpp"

namespace setsuna::sql {

/// What the planner made of a query.
struct Findings {
  template <typename Kept, typename... Arguments>
  Kept& keep(Arguments&&... arguments) {
    auto state = std::make_unique<Kept>(std::forward<Arguments>(arguments)...);
    Kept& kept = *state;
    states.push_back(std::move(state));
    return kept;
  }

  void note(Cost of_part, std::string reason) {
    cost = std::max(cost, of_part);
    if (std::ranges::count(reasons, reason) == 0) reasons.push_back(std::move(reason));
  }

  /// In the order in which to advance them.
  std::vector<std::unique_ptr<State>> states;
  Cost cost = Cost::constant;
  /// Why the cost is not constant.
  std::vector<std::string> reasons;
  /// A state has a bound that moves with the record, so it cannot turn back to an earlier one.
  bool follows_record = false;
  /// A state holds rows that the query may not read, as they have another key.
  bool is_keyed = false;
};

}  // namespace setsuna::sql
