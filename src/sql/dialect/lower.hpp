#pragma once

#include "syntax/tree.hpp"

namespace setsuna::sql {

/// Rewrites a query from our dialect into SQLite's. It needs no stream's columns, so it holds
/// through any alias or subquery.
void lower(Node& query);

/// Its part for the ORDER BY of a query, and of its windows.
void lower_order(Node& query);

/// `to_number(expression)`, unless it is a number already.
Node as_number(Node expression);

/// Whether a comparison with this operand is left to SQLite: a row value, or one that names a
/// collation.
bool compares_natively(const Node& operand);

}  // namespace setsuna::sql
