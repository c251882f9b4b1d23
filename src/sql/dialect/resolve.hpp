#pragma once

#include <string_view>

#include "sqlite/connection.hpp"
#include "syntax/tree.hpp"

namespace setsuna::sql {

/// Parses a query, tells streams from CTEs, and gives each thing that has several spellings one.
/// Throws Error, pointing at the place.
Node read_query(std::string_view text, Connection& connection);

/// The same for one expression.
Node read_condition(std::string_view text, Connection& connection);

/// Its second half, for a tree that has been parsed from `text`.
void resolve(Node& tree, std::string_view text, Connection& connection);

/// SQLite ignores the case of ASCII letters only. This gives all names that differ in the case of
/// other letters one spelling, which is the column's if a stream has one.
void unify_spellings(Node& query, const Connection& connection);

}  // namespace setsuna::sql
