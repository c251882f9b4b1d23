#include "membership.hpp"

#include "block.hpp"
#include "dialect/lower.hpp"
#include "dialect/traits.hpp"

namespace setsuna::sql {
namespace {

/// Whether a query gives one expression of some of a stream's rows.
bool lists_values(const Node& query, const Connection& connection) {
  if (query.kind != Kind::query || query.children.size() > 1) return false;
  const Node& select = query[0];
  const Node* source = select.kind == Kind::select ? only_source(select) : nullptr;
  if (source == nullptr || source->kind != Kind::stream || aggregates(select) ||
      has_window_call(select) || select[0].children.size() > 1 || select[0][0].kind != Kind::item)
    return false;
  if (any_within(select, [&](const Node& part) { return item_named(select, part) != nullptr; }))
    return false;
  const std::optional<Node> value = Block(*source, connection).translated(select[0][0][0]);
  return value && is_fixed(*value) && !contains(*value, Kind::collate);
}

bool is_plain_value(const Node& operand) {
  return operand.kind != Kind::list && operand.kind != Kind::query &&
         !contains(operand, Kind::collate) && !is_volatile(operand) &&
         !any_within(operand, is_aggregate_call) && !has_window_call(operand);
}

/// The select with another result.
Node asking(const Node& select, Node result) {
  Node changed = duplicate(select);
  changed.label.clear();
  changed[0] = make_select(std::move(result))[0];
  return changed;
}

Node is_member(const Node& select, const Node& sought) {
  Node found = asking(select, make(Kind::number, "1"));
  std::vector<Node> conditions{make_binary("=", select[0][0][0], sought)};
  if (const Node* where = select.find(Kind::where))
    conditions.insert(conditions.begin(), (*where)[0]);
  found.erase(Kind::where);
  found.children.push_back(make(Kind::where, "", all_of(std::move(conditions))));
  return make(Kind::exists, "", make_query(std::move(found)));
}

/// Whether there is a member that cannot be compared with it.
Node is_undecided(const Node& select, const Node& sought) {
  const auto lacks = [&](Node value) {
    return make_query(
        asking(select, make_binary(">", make_call("count"), make_call("count", std::move(value)))));
  };
  const auto when = [](std::string_view type, Node answer) {
    return make(Kind::when, "", make(Kind::string, type), std::move(answer));
  };
  const Node& member = select[0][0][0];
  return make(Kind::case_of, "", make_call("typeof", sought),
              when("null", lacks(make(Kind::literal, "NULL"))), when("text", lacks(member)),
              make(Kind::otherwise, "", lacks(as_number(member))));
}

}  // namespace

void count_for_exists(Node& exists, const Connection& connection) {
  const Node& query = exists[0];
  if (query.children.size() > 1 || query[0].kind != Kind::select || !is_row_by_row(query[0]))
    return;
  try {
    static_cast<void>(Block(query[0], connection));
  } catch (const NotMaintained&) {
    return;
  }
  Node count = make_query(asking(query[0], make_call("count")));
  exists = make_binary(">", std::move(count), make(Kind::number, "0"));
}

void ask_for_member(Node& in, bool only_truth, const Connection& connection) {
  if (!is_plain_value(in[0]) || !lists_values(in[1], connection)) return;
  const bool negated = in.text != "IN";
  const Node select = std::move(in[1][0]);
  Node operand = is_number(select[0][0]) ? as_number(std::move(in[0])) : std::move(in[0]);

  // Inside the subquery, the name of a column would mean the subquery's own.
  constexpr std::string_view alias = "#sought";
  const bool has_names = contains(operand, Kind::column);
  const Node sought = has_names ? make(Kind::column, alias) : operand;
  Node test = is_member(select, sought);
  if (negated || !only_truth) {
    test = make(Kind::case_of, "", make(Kind::when, "", std::move(test), make(Kind::number, "1")),
                make(Kind::when, "", make(Kind::unary, "NOT", is_undecided(select, sought)),
                     make(Kind::number, "0")));
  }
  if (has_names) {
    Node named = make_select(std::move(operand));
    named[0][0].text = alias;
    Node outer = make_select(std::move(test));
    outer.children.push_back(
        make(Kind::from, "", make(Kind::derived, "", make_query(std::move(named)))));
    test = make_query(std::move(outer));
  }
  in = negated_if(negated, make_call("to_number", std::move(test)));
}

}  // namespace setsuna::sql
