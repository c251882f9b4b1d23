#pragma once

#include "block.hpp"
#include "findings.hpp"

namespace setsuna::sql {

/// Has each stream that a select compares by `=` with something known read through an index, and
/// notes what the others cost, giving `reason`. SQLite still tests every condition.
void plan_lookups(const Site& site, const std::string& reason, Workspace& workspace,
                  Findings& findings);

}  // namespace setsuna::sql
