#pragma once

#include <map>
#include <string>

#include "setsuna/sql/query.hpp"
#include "sqlite/connection.hpp"
#include "syntax/tree.hpp"

namespace setsuna::sql {

/// By the name of the stream: how far before "now" a query looks at its C_TIME, by the parts that
/// do not depend on the data. It tries those parts out, so it knows every spelling. Throws Error if
/// one of them fails.
std::map<std::string, LookBack> find_look_backs(const Node& query, Connection& connection,
                                                const Window& own);

}  // namespace setsuna::sql
