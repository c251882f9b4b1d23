#pragma once

#include "setsuna/sql/query.hpp"
#include "sqlite/connection.hpp"
#include "syntax/tree.hpp"

namespace setsuna::sql {

/// How far before "now" a query looks at C_TIME, by the parts that do not depend on the data. It
/// tries those parts out, so it knows every spelling. Throws Error if one of them fails.
LookBack find_look_back(const Node& query, Connection& connection, const Window& stream);

}  // namespace setsuna::sql
