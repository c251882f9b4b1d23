#pragma once

#include "findings.hpp"
#include "program.hpp"

namespace setsuna::sql {

/// Replaces each block of the query that can be maintained by parameters, gives the streams that
/// are left an index where that helps, and leaves the rest for SQLite. The query compiles as it is.
Findings maintain_blocks(Node& query, Demand demand, Evaluation evaluation, Workspace& workspace);

}  // namespace setsuna::sql
