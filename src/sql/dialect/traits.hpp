#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "setsuna/base/text.hpp"
#include "setsuna/record/order.hpp"
#include "syntax/tree.hpp"

/// What can be told about part of a query without knowing any stream's columns.
namespace setsuna::sql {

/// A column of this name, in any table.
bool is_column(const Node& node, std::string_view name);
std::optional<int64_t> integer_literal(const Node& node);
/// The relation, if the node is a comparison by a sign.
std::optional<Relation> relation_of(const Node& node);

/// Whether an expression gives a number or NULL, whatever the data.
bool is_number(const Node& expression);
/// Whether a function does arithmetic on all its arguments.
bool is_arithmetic(std::string_view function);

bool is_aggregate_call(const Node& node);
/// These look at the select that the node is part of, and not into subqueries.
bool has_aggregate_call(const Node& node);
bool has_window_call(const Node& node);

/// Whether a select gives a row for each group, not for each row that it reads.
bool aggregates(const Node& select);
/// Whether each row of a select comes from one row that it reads, and from that alone.
bool is_row_by_row(const Node& select);

bool depends_on_now(const Node& node);
/// Whether it may differ from call to call, as `random()` does.
bool is_volatile(const Node& node);

/// The select of a query that has just one, or null.
const Node* only_select(const Node& query);
Node* only_select(Node& query);
/// The source of a select that reads just one, or null.
const Node* only_source(const Node& select);
/// The query behind a subquery in FROM or the name of a plain CTE, or null.
const Node* query_behind(const Node& source);
/// The streams, tables and subqueries in FROM.
std::vector<Node*> sources_of(Node& select);

/// What the select calls a source; empty for a subquery with no alias.
const std::string& source_name(const Node& source);
/// What an item's result is called.
const std::string& name_of(const Node& item);
/// The item that a bare name stands for, or null.
const Node* item_named(const Node& select, const Node& name);
/// What a term of ORDER BY sorts by, through an alias or a position; null if a `*` hides that.
const Node* sort_expression(const Node& select, const Node& term);

bool always_returns_row(const Node& query);

}  // namespace setsuna::sql
