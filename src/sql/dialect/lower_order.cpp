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

/// Adds terms that order rows which tie: each source's PKEYIDX, or else the order of reading.
void break_ties(Node& order, Node& select, const std::string& direction) {
  if (!select.label.empty() || aggregates(select)) return;
  std::vector<Node> terms;
  const std::vector<Node*> sources = sources_of(select);
  for (const Node* source : sources) {
    const std::string& name = source_name(*source);
    if (!has_row_id(*source) || (name.empty() && sources.size() > 1)) {
      const bool descending = (direction == "DESC") != sources[0]->descending;
      terms = {make(Kind::term, descending ? "DESC" : "ASC", make_call("arrival"))};
      break;
    }
    terms.push_back(
        make(Kind::term, direction,
             Node{.kind = Kind::column, .text = std::string(row_id_name), .label = name}));
  }
  order.children.insert(order.children.end(), terms.begin(), terms.end());
}

/// Sorts by `sort_key(x), x`: numbers and quantities by size, then the rest by their bytes. Where
/// the expression is out of reach, a collation does that for texts.
void sort_by_size(Node& order, const Node* select, bool names_results) {
  std::vector<Node> terms;
  for (Node& term : order.children) {
    const Node* key = &term.children.front();
    if (names_results) key = select != nullptr ? sort_expression(*select, term) : nullptr;
    if (key == nullptr || is_volatile(*key)) {
      if (term[0].kind != Kind::collate)
        term[0] = make(Kind::collate, ascending_collation, std::move(term[0]));
    } else if (!is_number(*key) && key->kind != Kind::collate) {
      terms.push_back(
          {Kind::term, term.text, {make_call("sort_key", duplicate(*key))}, term.label});
    }
    terms.push_back(std::move(term));
  }
  order.children = std::move(terms);
}

void lower_window(Node& call, Node& select) {
  Node& window = (*call.find(Kind::over))[0];
  Node* order = window.find(Kind::order_by);
  if (order == nullptr) return;
  const Node* frame = window.find(Kind::frame);
  const auto frame_has = [&](const auto& test) {
    return frame != nullptr && std::ranges::any_of(frame->children, test);
  };
  const auto frame_says = [&](std::string_view word) {
    return frame_has([&](const Node& part) { return part.is(Kind::word, word); });
  };
  const bool measures_distance =
      frame_says("RANGE") && frame_has([](const Node& part) { return part.kind != Kind::word; });
  if (measures_distance) (*order)[0][0] = as_number(std::move((*order)[0][0]));

  const std::string direction = (*order)[0].text;
  sort_by_size(*order, &select, false);
  // For the others, rows that tie are peers, and must stay so.
  const bool ranks = is_one_of(call.text, {"rank", "dense_rank", "percent_rank", "cume_dist"});
  const bool counts_rows =
      frame_says("ROWS") && !frame_says("GROUP") && !frame_says("TIES") && !ranks;
  const bool picks_row =
      is_one_of(call.text, {"row_number", "ntile", "lag", "lead", "first_value"});
  if (counts_rows || (picks_row && frame == nullptr)) break_ties(*order, select, direction);
}

void lower_windows_in(Node& clause, Node& select) {
  for_each_in_this_select(clause, [&](Node& node) {
    if (node.kind == Kind::call && node.find(Kind::over) != nullptr) lower_window(node, select);
  });
}

void lower_order_by(Node& order, Node* select) {
  const std::string direction = order[0].text;
  const auto is_by = [&](std::string_view name) {
    return [=](const Node& term) {
      const Node* source = select != nullptr ? only_source(*select) : nullptr;
      const Node* key = source != nullptr && source->kind == Kind::stream && is_row_by_row(*select)
                            ? sort_expression(*select, term)
                            : nullptr;
      return key != nullptr && is_column(*key, name);
    };
  };
  std::vector<Node>& terms = order.children;
  const auto by_id = std::ranges::find_if(terms, is_by(row_id_name));
  const bool has_no_ties = by_id != terms.end();
  if (has_no_ties) terms.erase(by_id + 1, terms.end());
  // Times never go back, so this is the order that the stream has already.
  if (terms.size() == (has_no_ties ? 2 : 1) && is_by(time_name)(terms[0]) &&
      terms.back().text == direction)
    terms.erase(terms.begin());
  sort_by_size(order, select, true);
  if (select == nullptr || has_no_ties) return;
  break_ties(order, *select, direction);
  if (const Node* keys = select->find(Kind::group_by)) {
    for (const Node& key : keys->children)
      order.children.push_back(make(Kind::term, direction, duplicate(key)));
  }
}

}  // namespace

void lower_order(Node& query) {
  for (Node& select : query.children) {
    if (select.kind == Kind::select) lower_windows_in(select[0], select);
  }
  Node* order = query.find(Kind::order_by);
  if (order == nullptr) return;
  if (Node* select = only_select(query)) lower_windows_in(*order, *select);
  lower_order_by(*order, only_select(query));
}

}  // namespace setsuna::sql
