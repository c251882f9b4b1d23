#include "push_down.hpp"

#include "dialect/traits.hpp"
#include "setsuna/base/names.hpp"

namespace setsuna::sql {
namespace {

int count_readers(const Node& query, const Node& cte) {
  int readers = 0;
  for_each_within(query, [&](const Node& part) {
    if (part.kind == Kind::table && same_name(part.text, cte.text)) ++readers;
  });
  return readers;
}

/// What a column of a subquery is inside it, if that is sure.
std::optional<Node> inner_meaning(const Node& column, const Node& source, const Node& inner) {
  if (!column.label.empty() && !same_name(column.label, source.label)) return std::nullopt;
  const std::vector<Node>& items = inner[0].children;
  const Node* stream = only_source(inner);
  if (items.size() == 1 && items[0].kind == Kind::star && stream != nullptr &&
      stream->kind == Kind::stream)
    return make(Kind::column, column.text);
  for (const Node& item : items) {
    if (item.kind == Kind::star) break;
    if (same_name(name_of(item), column.text)) return item[0];
  }
  return std::nullopt;
}

std::optional<Node> in_inner_terms(Node condition, const Node& select, const Node& inner) {
  bool is_sure = !contains(condition, Kind::query);
  for_each_within(condition, [&](Node& node) {
    if (node.kind != Kind::column) return;
    std::optional<Node> meaning = inner_meaning(node, *only_source(select), inner);
    is_sure = is_sure && meaning && item_named(select, node) == nullptr;
    if (is_sure) node = std::move(*meaning);
  });
  is_sure = is_sure && !is_volatile(condition) && !contains(condition, Kind::collate) &&
            !contains(condition, Kind::query);
  return is_sure ? std::optional(std::move(condition)) : std::nullopt;
}

}  // namespace

void inline_ctes(Node& query) {
  const Node* with = query.find(Kind::with);
  if (with == nullptr) return;
  for (Node& select : query.children) {
    if (select.kind != Kind::select) continue;
    for (Node* source : sources_of(select)) {
      const auto cte = std::ranges::find_if(with->children, [&](const Node& each) {
        return source->definition && same_name(each.text, source->text);
      });
      if (cte == with->children.end() || count_readers(query, *cte) > 1) continue;
      *source = {.kind = Kind::derived,
                 .children = {*source->definition},
                 .label = source_name(*source),
                 .descending = source->descending};
    }
  }
}

bool push_down_conditions(Node& select) {
  const Node* where = select.find(Kind::where);
  if (only_source(select) == nullptr || only_source(select)->kind != Kind::derived) return false;
  if (where == nullptr) return true;
  Node& query = (*sources_of(select)[0])[0];
  Node* inner = only_select(query);
  const bool groups = inner != nullptr && aggregates(*inner);
  if (inner == nullptr || inner->find(Kind::from) == nullptr ||
      query.find(Kind::limit) != nullptr || has_window_call(*inner) ||
      !(groups || is_row_by_row(*inner)))
    return false;

  bool all = true;
  for (const Node& condition : conjuncts((*where)[0])) {
    std::optional<Node> own = in_inner_terms(condition, select, *inner);
    all = all && own;
    if (own) add_condition(*inner, groups ? Kind::having : Kind::where, std::move(*own));
  }
  return all;
}

}  // namespace setsuna::sql
