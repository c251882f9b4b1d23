#pragma once

#include "block.hpp"
#include "findings.hpp"

namespace setsuna::sql {

/// Makes an aggregating select read maintained totals in place of rows: with GROUP BY a table of
/// the groups that pass, and otherwise parameters. Throws NotMaintained, with nothing changed.
void maintain_aggregation(const Site& site, Workspace& workspace, Findings& findings);

}  // namespace setsuna::sql
