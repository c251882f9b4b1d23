#pragma once

#include "syntax/tree.hpp"

namespace setsuna::sql {

/// Writes the windows of a select's WINDOW clause out in each OVER within `user`, so that each can
/// be rewritten for its own call. A name that the clause lacks is left for SQLite to refuse.
void inline_windows(Node& user, const Node& select);

}  // namespace setsuna::sql
