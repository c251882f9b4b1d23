#pragma once

#include "sqlite/connection.hpp"
#include "syntax/tree.hpp"

namespace setsuna::sql {

/// SQLite answers `x IN (SELECT k FROM stream …)` by collecting every k. This rewrites it to ask
/// for the one that equals x, which an index can find. Any other IN is left as it is.
///
/// With `only_truth` it may give false for NULL.
void ask_for_member(Node& in, bool only_truth, const Connection& connection);

/// If a subquery is such a rewritten IN, where it has its x. Otherwise null.
Node* operand_of_membership(Node& query);

/// Rewrites an EXISTS as a count above 0, if that count can be maintained. It then keeps no rows.
void count_for_exists(Node& exists, const Connection& connection);

}  // namespace setsuna::sql
