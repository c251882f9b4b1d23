#include "tree.hpp"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <sqlite3.h>

#include <unordered_map>

#include "setsuna/base/error.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna::sql {
namespace {

std::string print_name(std::string_view name) {
  const bool plain =
      !name.empty() && !is_digit(name[0]) &&
      std::ranges::all_of(name, [](char c) { return absl::ascii_isalnum(c) || c == '_'; }) &&
      sqlite3_keyword_check(name.data(), static_cast<int>(name.size())) == 0 &&
      lower_ascii(name) != "true" && lower_ascii(name) != "false";
  return plain ? std::string(name) : quote(name, '"');
}

std::string print_children(const Node& node, std::string_view separator) {
  std::vector<std::string> parts;
  for (const Node& child : node.children) parts.push_back(print(child));
  return join(parts, separator);
}

/// In parentheses unless it binds at least as tightly as `needed`. SQLite's parser has a shallow
/// stack, so a long chain of ORs must not get a pair for each.
std::string print_operand(const Node& node, int needed) {
  const bool loose = node.kind == Kind::binary ? precedence(node.text) < needed
                                               : node.kind == Kind::unary || node.kind == Kind::in;
  return loose ? "(" + print(node) + ")" : print(node);
}

std::string prefixed(std::string_view prefix, const std::string& text) {
  return text.empty() ? "" : std::string(prefix) + text;
}

std::string print_alias(const std::string& alias) {
  return alias.empty() ? "" : " AS " + print_name(alias);
}

std::string print_qualifier(const Node& node) {
  return node.label.empty() ? "" : print_name(node.label) + ".";
}

std::string print_call(const Node& call) {
  std::string text = fmt::format(
      "{}({}{})", call.text, call.label.empty() ? "" : "DISTINCT ",
      call.text == "count" && call[0].children.empty() ? "*" : print_children(call[0], ", "));
  for (size_t i = 1; i < call.children.size(); ++i) text += " " + print(call[i]);
  return text;
}

std::string print_cte(const Node& cte) {
  const Node* names = cte.find(Kind::list);
  const Node* hint = cte.find(Kind::word);
  return fmt::format("{}{} AS {}{}", print_name(cte.text), names != nullptr ? print(*names) : "",
                     hint != nullptr ? hint->text + " " : "", print(cte.children.back()));
}

std::string print_binary(const Node& node) {
  const int own = precedence(node.text);
  return fmt::format("{} {} {}", print_operand(node[0], own), node.text,
                     print_operand(node[1], own + 1));
}

}  // namespace

int precedence(std::string_view binary_operator) {
  // NOT has level 3.
  static const std::unordered_map<std::string_view, int> levels{
      {"OR", 1},     {"AND", 2},        {"=", 4},    {"==", 4},       {"!=", 4},   {"<>", 4},
      {"IS", 4},     {"IS NOT", 4},     {"LIKE", 4}, {"NOT LIKE", 4}, {"GLOB", 4}, {"NOT GLOB", 4},
      {"REGEXP", 4}, {"NOT REGEXP", 4}, {"<", 5},    {"<=", 5},       {">", 5},    {">=", 5},
      {"&", 6},      {"|", 6},          {"<<", 6},   {">>", 6},       {"+", 7},    {"-", 7},
      {"*", 8},      {"/", 8},          {"%", 8},    {"||", 9},       {"->", 9},   {"->>", 9}};
  const auto level = levels.find(binary_operator);
  return level == levels.end() ? 0 : level->second;
}

Node all_of(std::vector<Node> conditions) {
  Node all = std::move(conditions.front());
  for (size_t i = 1; i < conditions.size(); ++i)
    all = make_binary("AND", std::move(all), std::move(conditions[i]));
  return all;
}

std::vector<Node> conjuncts(const Node& condition) {
  if (condition.is(Kind::binary, "=") && condition[0].kind == Kind::list &&
      condition[1].kind == Kind::list &&
      condition[0].children.size() == condition[1].children.size()) {
    std::vector<Node> pairs;
    for (size_t i = 0; i < condition[0].children.size(); ++i)
      pairs.push_back(make_binary("=", condition[0][i], condition[1][i]));
    return pairs;
  }
  if (!condition.is(Kind::binary, "AND")) return {condition};
  std::vector<Node> parts = conjuncts(condition[0]);
  std::ranges::move(conjuncts(condition[1]), std::back_inserter(parts));
  return parts;
}

void add_condition(Node& select, Kind clause, Node condition) {
  if (Node* known = select.find(clause)) {
    (*known)[0] = make_binary("AND", std::move((*known)[0]), std::move(condition));
    return;
  }
  // The kinds of clause are declared in the order in which they are written.
  const auto later =
      std::ranges::find_if(select.children, [&](const Node& each) { return each.kind > clause; });
  select.children.insert(later, make(clause, "", std::move(condition)));
}

Node duplicate(const Node& node) {
  constexpr int most_nodes = 100'000;
  int nodes = 0;
  if (any_within(node, [&](const Node&) { return ++nodes > most_nodes; })) {
    throw Error("the query is nested too deeply");
  }
  return node;
}

std::string print_statement(const Node& query) { return print_children(query, " "); }

std::string print(const Node& node) {
  switch (node.kind) {
    case Kind::word:
    case Kind::number:
    case Kind::literal:
    case Kind::parameter: return node.text;
    case Kind::phrase:
    case Kind::frame: return print_children(node, " ");
    case Kind::list: return "(" + print_children(node, ", ") + ")";
    case Kind::string: return quote(node.text, '\'');
    case Kind::name: return print_name(node.text);
    case Kind::column: return print_qualifier(node) + print_name(node.text);
    case Kind::field: return ":" + print_name(node.text);
    case Kind::newest: return "newest(" + print_qualifier(node) + print_name(node.text) + ")";
    case Kind::unary: return node.text + " " + print_operand(node[0], tightest);
    case Kind::binary: return print_binary(node);
    case Kind::in:
      return fmt::format("{} {} {}", print_operand(node[0], tightest), node.text, print(node[1]));
    case Kind::case_of: return "CASE " + print_children(node, " ") + " END";
    case Kind::when: return "WHEN " + print_children(node, " THEN ");
    case Kind::otherwise: return "ELSE " + print(node[0]);
    case Kind::collate:
      return print_operand(node[0], tightest) + " COLLATE " + print_name(node.text);
    case Kind::cast: return fmt::format("CAST({} AS {})", print(node[0]), node.text);
    case Kind::exists: return "EXISTS " + print(node[0]);
    case Kind::call: return print_call(node);
    case Kind::filter: return "FILTER (WHERE " + print(node[0]) + ")";
    case Kind::over: return "OVER " + print(node[0]);
    case Kind::partition: return "PARTITION BY " + print_children(node, ", ");
    case Kind::window:
    case Kind::query: return "(" + print_children(node, " ") + ")";
    case Kind::with: return "WITH " + print_children(node, ", ");
    case Kind::cte: return print_cte(node);
    case Kind::select:
      return "SELECT" + prefixed(" ", node.label) + " " + print_children(node, " ");
    case Kind::values: return "VALUES " + print_children(node, ", ");
    case Kind::items: return print_children(node, ", ");
    case Kind::item: return print(node[0]) + print_alias(node.text);
    case Kind::star: return print_qualifier(node) + "*";
    case Kind::from: return "FROM " + print_children(node, " ");
    case Kind::stream:
    case Kind::table:
      return print_name(node.text) + print_children(node, "") + print_alias(node.label);
    case Kind::derived: return print(node[0]) + print_alias(node.label);
    case Kind::joined: return "(" + print_children(node, " ") + ")" + print_alias(node.label);
    case Kind::where: return "WHERE " + print(node[0]);
    case Kind::group_by: return "GROUP BY " + print_children(node, ", ");
    case Kind::having: return "HAVING " + print(node[0]);
    case Kind::windows: return "WINDOW " + print_children(node, ", ");
    case Kind::order_by: return "ORDER BY " + print_children(node, ", ");
    case Kind::term: return print(node[0]) + " " + node.text + prefixed(" ", node.label);
    case Kind::limit: return "LIMIT " + print_children(node, " OFFSET ");
  }
  return "";
}

}  // namespace setsuna::sql
