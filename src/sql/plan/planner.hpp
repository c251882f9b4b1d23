#pragma once

#include <memory>
#include <string>
#include <vector>

#include "program.hpp"
#include "state.hpp"

namespace setsuna::sql {

/// What the planner made of a query.
struct Findings {
  /// In the order in which to advance them.
  std::vector<std::unique_ptr<State>> states;
  Cost cost = Cost::constant;
  /// Why the cost is not constant.
  std::vector<std::string> reasons;
};

/// Replaces each block of the query that can be maintained by parameters, and leaves the rest for
/// SQLite. The query compiles as it is.
Findings maintain_blocks(Node& query, Demand demand, Workspace& workspace);

}  // namespace setsuna::sql
