#pragma once

#include "syntax/tree.hpp"

namespace setsuna::sql {

/// Writes out each CTE that only one of the query's own selects reads, as a subquery there.
void inline_ctes(Node& query);

/// If a select reads one subquery, repeats its conditions inside that, where they can pick a key or
/// a few groups. Returns whether all of them could be.
bool push_down_conditions(Node& select);

}  // namespace setsuna::sql
