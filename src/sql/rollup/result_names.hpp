#pragma once

#include "setsuna/aggregate/aggregate.hpp"
#include "setsuna/record/batch.hpp"
#include "syntax/tree.hpp"

namespace setsuna::sql {

/// Null unless it is a call of one of a rollup's aggregates.
const AggregateKind* kind_of(const Node& call);
bool has_total(const Node& expression);

/// The field that an item names in `exclude(…)`, if it is that. Throws Error.
std::optional<std::string> excluded_by(const Node& item);

/// Gives each item its name, and returns the terms of GROUP BY that no item shows as items of their
/// own. Throws Error.
std::vector<Node> name_results(Node& select, const Columns& taken);

/// A term of GROUP BY that names an item, or its place, becomes that item's expression. Throws
/// Error.
void resolve_terms(Node& select);

}  // namespace setsuna::sql
