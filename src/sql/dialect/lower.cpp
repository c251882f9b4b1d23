#include "lower.hpp"

#include "setsuna/record/batch.hpp"
#include "sqlite/functions.hpp"
#include "traits.hpp"

namespace setsuna::sql {
namespace {

Node comparison(const std::string& sign, Node left, Node right);

/// `(a, b) < (c, d)` is `a < c OR (a = c AND b < d)`.
Node compare_rows(const std::string& sign, const Node& left, const Node& right, size_t from = 0) {
  const auto pair = [&](const std::string& how) {
    return comparison(how, duplicate(left[from]), duplicate(right[from]));
  };
  if (from + 1 == left.children.size()) return pair(sign);
  const Relation relation = *parse_relation(sign);
  Node rest = compare_rows(sign, left, right, from + 1);
  if (relation == Relation::unequal) return make_binary("OR", pair(sign), std::move(rest));
  Node later = make_binary("AND", pair("="), std::move(rest));
  if (relation == Relation::equal) return later;
  return make_binary("OR", pair(sign.substr(0, 1)), std::move(later));
}

Node comparison(const std::string& sign, Node left, Node right) {
  if (left.kind == Kind::list && right.kind == Kind::list &&
      left.children.size() == right.children.size()) {
    return compare_rows(sign, left, right);
  }
  if (compares_natively(left) || compares_natively(right))
    return make_binary(sign, std::move(left), std::move(right));

  // A stream can narrow its scan by a function only if C_TIME is the first argument.
  Relation relation = *parse_relation(sign);
  if (is_column(right, time_name) && !is_column(left, time_name)) {
    std::swap(left, right);
    relation = mirror(relation);
  }
  if (!is_column(left, time_name) && (is_number(left) || is_number(right))) {
    return make_binary(sign, as_number(std::move(left)), as_number(std::move(right)));
  }
  return make_call(comparison_name(relation), std::move(left), std::move(right));
}

void lower_binary(Node& node) {
  if (relation_of(node)) {
    node = comparison(node.text, std::move(node[0]), std::move(node[1]));
  } else if (is_one_of(node.text, {"IS", "IS NOT"})) {
    if (node[1].kind == Kind::literal || compares_natively(node[0]) || compares_natively(node[1]))
      return;
    node =
        negated_if(node.text != "IS", make_call("is_same", std::move(node[0]), std::move(node[1])));
  } else if (is_one_of(node.text, {"+", "-", "*", "/", "%", "&", "|", "<<", ">>"})) {
    for (Node& operand : node.children) operand = as_number(std::move(operand));
    if (node.text == "/") node[0] = make_binary("*", std::move(node[0]), make(Kind::number, "1.0"));
  }
}

/// The members of an IN, each by its number.
Node as_numbers(Node members) {
  if (members.kind == Kind::list) {
    for (Node& member : members.children) member = as_number(std::move(member));
    return members;
  }
  constexpr std::string_view name = "in members";
  Node cte =
      make(Kind::cte, name, make(Kind::list, "", make(Kind::name, "member")), std::move(members));
  Node select = make_select(as_number(make(Kind::column, "member")));
  select.children.push_back(make(Kind::from, "", make(Kind::table, name)));
  return make(Kind::query, "", make(Kind::with, "", std::move(cte)), std::move(select));
}

/// Stays an IN, which SQLite answers by one look-up. A text matches the same text, or a member
/// that is its number; a number matches each member by that one's number.
void lower_in(Node& node) {
  Node& operand = node[0];
  Node& members = node[1];
  if (compares_natively(operand)) return;
  const bool is_list = members.kind == Kind::list;
  if (is_list ? std::ranges::all_of(members.children, is_number) : is_number(members)) {
    operand = as_number(std::move(operand));
    return;
  }
  if (is_number(operand)) {
    members = as_numbers(std::move(members));
    return;
  }

  const auto among = [](Node sought, Node set) {
    return make(Kind::in, "IN", std::move(sought), std::move(set));
  };
  Node as_text = among(duplicate(operand), duplicate(members));
  const auto is_string = [](const Node& member) { return member.kind == Kind::string; };
  if (!is_list || !std::ranges::all_of(members.children, is_string)) {
    as_text = make_binary("OR", std::move(as_text),
                          among(make_call("coalesce", as_number(operand), operand), members));
  }
  Node is_text = make_binary("=", make_call("typeof", operand), make(Kind::string, "text"));
  node = negated_if(
      node.text != "IN",
      make(Kind::case_of, "", make(Kind::when, "", std::move(is_text), std::move(as_text)),
           make(Kind::otherwise, "", among(operand, as_numbers(members)))));
}

void lower_case(Node& node) {
  if (node[0].kind == Kind::when) return;
  const auto tests_number = [](const Node& part) {
    return part.kind != Kind::when || is_number(part[0]);
  };
  if (std::ranges::all_of(node.children, tests_number)) {
    node[0] = as_number(std::move(node[0]));
    return;
  }
  const Node operand = std::move(node[0]);
  node.children.erase(node.children.begin());
  for (Node& branch : node.children) {
    if (branch.kind == Kind::when)
      branch[0] = comparison("=", duplicate(operand), std::move(branch[0]));
  }
}

void lower_call(Node& call) {
  std::vector<Node>& arguments = call[0].children;
  if (is_arithmetic(call.text)) {
    for (Node& argument : arguments) argument = as_number(std::move(argument));
  }
  if (!is_one_of(call.text, {"min", "max"}) || arguments.size() != 1) return;
  if (is_number(arguments[0]) || arguments[0].kind == Kind::collate) return;
  arguments[0] = make(Kind::collate, call.text == "min" ? ascending_collation : max_collation,
                      make_call("as_text", std::move(arguments[0])));
  call = make_call("as_typed", std::move(call));
}

/// SQLite allows a HAVING without GROUP BY only if a result has an aggregate, so give it one.
void lower_select(Node& select) {
  const Node* having = select.find(Kind::having);
  Node& items = select[0];
  if (having == nullptr || select.find(Kind::group_by) != nullptr || has_aggregate_call(items))
    return;
  if (!has_aggregate_call(*having)) throw Error("HAVING tests no aggregate here; use WHERE");
  Node* item = items.find(Kind::item);
  if (item == nullptr) return items.children.push_back(make(Kind::item, "", make_call("count")));
  item->text = name_of(*item);
  Node always = make_binary(">=", make_call("count"), make(Kind::number, "0"));
  (*item)[0] =
      make(Kind::case_of, "", make(Kind::when, "", std::move(always), std::move((*item)[0])));
}

}  // namespace

bool compares_natively(const Node& operand) {
  return operand.kind == Kind::collate || operand.kind == Kind::list ||
         (operand.kind == Kind::query && only_select(operand) != nullptr &&
          (*only_select(operand))[0].children.size() > 1);
}

Node as_number(Node expression) {
  return is_number(expression) ? std::move(expression)
                               : make_call("to_number", std::move(expression));
}

void lower(Node& query) {
  for_each_within(query, [](Node& node) {
    switch (node.kind) {
      case Kind::unary:
        if (node.text != "NOT") node[0] = as_number(std::move(node[0]));
        return;
      case Kind::binary: return lower_binary(node);
      case Kind::in: return lower_in(node);
      case Kind::case_of: return lower_case(node);
      case Kind::call: return lower_call(node);
      case Kind::select: return lower_select(node);
      case Kind::query: return lower_order(node);
      default: return;
    }
  });
}

}  // namespace setsuna::sql
