#include "membership.hpp"

#include "block.hpp"
#include "dialect/lower.hpp"
#include "dialect/traits.hpp"

namespace setsuna::sql {
namespace {

/// Inside a subquery, the name of a column would mean the subquery's own. So an operand that has
/// one is given this name outside.
constexpr std::string_view alias = "#sought";

/// The select of a query that is nothing else and has one result, or null.
const Node* plain_select(const Node& query) {
  if (query.kind != Kind::query || query.children.size() > 1 || query[0].kind != Kind::select)
    return nullptr;
  const Node& select = query[0];
  const bool names_result =
      any_within(select, [&](const Node& part) { return item_named(select, part) != nullptr; });
  return !names_result && !has_window_call(select) && only_source(select) != nullptr &&
                 select[0].children.size() == 1 && select[0][0].kind == Kind::item
             ? &select
             : nullptr;
}

/// Whether its result is an expression of a stream's row.
bool lists_values(const Node& select, const Connection& connection) {
  try {
    static_cast<void>(Block(*only_source(select), connection).row_expression(select[0][0][0]));
    return !has_aggregate_call(select[0]);
  } catch (const NotMaintained&) {
    return false;
  }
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
  Node found = aggregates(select) ? select : asking(select, make(Kind::number, "1"));
  add_condition(found, aggregates(select) ? Kind::having : Kind::where,
                make_binary("=", select[0][0][0], sought));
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

Node* operand_of_membership(Node& query) {
  Node* select = only_select(query);
  const std::vector<Node*> sources = select != nullptr ? sources_of(*select) : std::vector<Node*>();
  Node* named = sources.size() == 1 && sources[0]->kind == Kind::derived
                    ? only_select((*sources[0])[0])
                    : nullptr;
  return named != nullptr && (*named)[0][0].text == alias ? &(*named)[0][0][0] : nullptr;
}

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
  const Node* members = plain_select(in[1]);
  if (!is_plain_value(in[0]) || members == nullptr || !lists_values(*members, connection)) return;
  const bool negated = in.text != "IN";
  const bool has_names = contains(in[0], Kind::column);
  // Groups can only be sought, and not counted. Only a stream has an index for another row's value.
  const bool groups = members->find(Kind::group_by) != nullptr;
  if ((aggregates(*members) && (!groups || negated || !only_truth)) ||
      (has_names && (groups || only_source(*members)->kind != Kind::stream)))
    return;

  const Node select = std::move(in[1][0]);
  Node operand = is_number(select[0][0]) ? as_number(std::move(in[0])) : std::move(in[0]);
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
