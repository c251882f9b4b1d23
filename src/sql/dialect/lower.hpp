#pragma once

#include "syntax/tree.hpp"

namespace setsuna::sql {

/// Rewrites a query from our dialect into SQLite's. It needs no stream's columns, so it holds
/// through any alias or subquery.
void lower(Node& query);

/// Its part for the ORDER BY of a query, and of a window.
void lower_order(Node& query);
void lower_window(Node& window);

/// `to_number(expression)`, unless it is a number already.
Node as_number(Node expression);
/// With a collation of ours, unless it is a number or the user chose one.
Node collated(Node expression, std::string_view collation);

}  // namespace setsuna::sql
