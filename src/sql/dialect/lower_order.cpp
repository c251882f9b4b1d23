#include "lower.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/record/batch.hpp"
#include "sqlite/functions.hpp"
#include "traits.hpp"

namespace setsuna::sql {
namespace {

/// Whether `PKEYIDX`, read from this source, is that of a stream's row.
bool has_row_id(const Node& source) {
  if (source.kind == Kind::stream) return true;
  const Node* query = query_behind(source);
  const Node* select = query != nullptr ? only_select(*query) : nullptr;
  const Node* inner = select != nullptr ? only_source(*select) : nullptr;
  if (inner == nullptr || !has_row_id(*inner)) return false;
  return std::ranges::any_of((*select)[0].children, [](const Node& item) {
    return item.kind == Kind::star ||
           (is_column(item[0], row_id_name) && same_name(name_of(item), row_id_name));
  });
}

/// What orders rows that tie: each source's PKEYIDX, or else the order in which they are read.
std::vector<Node> tie_breakers(Node& select) {
  std::vector<Node> keys;
  const std::vector<Node*> sources = sources_of(select);
  for (const Node* source : sources) {
    const std::string& name = source->label.empty() ? source->text : source->label;
    if (!has_row_id(*source) || (name.empty() && sources.size() > 1)) return {make_call("arrival")};
    keys.push_back({.kind = Kind::column, .text = std::string(row_id_name), .label = name});
  }
  return keys;
}

void break_ties(Node& order, Node& select) {
  const auto sorts_by = [&](const Node& term, std::string_view name) {
    const Node* key = sort_expression(select, term);
    return key != nullptr && is_column(*key, name);
  };
  const std::string direction = order[0].text;
  const Node* source = only_source(select);
  if (source != nullptr && source->kind == Kind::stream) {
    // Times never go back, so this is the order that the stream has already.
    if (order.children.size() == 1 && sorts_by(order[0], time_name)) order.children.clear();
    if (std::ranges::any_of(order.children,
                            [&](const Node& term) { return sorts_by(term, row_id_name); }))
      return;
  }
  for (Node& key : tie_breakers(select))
    order.children.push_back(make(Kind::term, direction, std::move(key)));
}

void collate_terms(Node& order) {
  for (Node& term : order.children) {
    if (!term[0].is(Kind::call, "arrival"))
      term[0] = collated(std::move(term[0]), ascending_collation);
  }
}

}  // namespace

void lower_order(Node& query) {
  Node* order = query.find(Kind::order_by);
  if (order == nullptr) return;
  Node* select = only_select(query);
  if (select != nullptr && select->label.empty() && !aggregates(*select))
    break_ties(*order, *select);
  collate_terms(*order);
}

void lower_window(Node& window) {
  Node* order = window.find(Kind::order_by);
  if (order == nullptr) return;
  const Node* frame = window.find(Kind::frame);
  const bool measures_distance = frame != nullptr && (*frame)[0].text == "RANGE" &&
                                 std::ranges::any_of(frame->children, [](const Node& part) {
                                   return part.kind != Kind::word;
                                 });
  if (measures_distance) (*order)[0][0] = as_number(std::move((*order)[0][0]));
  collate_terms(*order);
}

}  // namespace setsuna::sql
