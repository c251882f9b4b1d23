#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace setsuna::sql {

/// What a node is. Each comment gives its `text`, then its children; `?` marks an optional one.
enum class Kind {
  // Syntax that we pass on without looking inside.
  word,    ///< keyword or sign
  phrase,  ///< children, with spaces between
  list,    ///< children, with commas between and parentheses around; also a row value

  // Expressions.
  number,     ///< as written
  string,     ///< its value
  literal,    ///< NULL, TRUE, FALSE or a blob
  name,       ///< a name that is not a column's, such as a window's
  column,     ///< name; `label` is the table's
  field,      ///< name of a field of the current record
  newest,     ///< name of a column whose newest value is wanted; `label` is the stream's
  parameter,  ///< `?1`: a value that we bind. `label` is NUMBER if it is never a text
  unary,      ///< sign or NOT; operand
  binary,     ///< operator; left, right
  in,         ///< IN or NOT IN; operand, list or query
  case_of,    ///< operand?, when..., otherwise?
  when,       ///< test, result
  otherwise,  ///< result
  collate,    ///< collation; operand
  cast,       ///< type; operand
  exists,     ///< query
  call,       ///< lower-case name; list, filter?, over?. `label` is DISTINCT or empty
  filter,     ///< condition
  over,       ///< name or window
  window,     ///< name?, partition?, order_by?, frame?
  partition,  ///< expressions
  frame,      ///< words

  // Queries.
  query,     ///< with?, select or values, (word, select or values)..., order_by?, limit?
  with,      ///< cte...
  cte,       ///< name; list?, word?, query
  select,    ///< items, from?, where?, group_by?, having?, windows?. `label` is DISTINCT or empty
  values,    ///< list...
  items,     ///< item or star...
  item,      ///< name of the result, empty for a column that keeps its own; expression
  star,      ///< `label` is the table's name, or empty
  from,      ///< sources, and the words and phrases that join them
  stream,    ///< name; list? with a parameter that gives the rows, and a key. `label` is the alias
  table,     ///< name of a CTE or of a table function; list?. `label` is the alias
  derived,   ///< query. `label` is the alias
  joined,    ///< as from, in parentheses. `label` is the alias
  where,     ///< condition
  group_by,  ///< expressions
  having,    ///< condition
  windows,   ///< phrases
  order_by,  ///< term...
  term,      ///< ASC or DESC; expression. `label` is NULLS FIRST, NULLS LAST or empty
  limit,     ///< count, offset?
};

/// A query, or any part of one. All parts share one type, so that a pass names only those it
/// changes.
struct Node {
  /// The first child of a kind, or null.
  [[nodiscard]] const Node* find(Kind wanted) const {
    const auto child = std::ranges::find(children, wanted, &Node::kind);
    return child == children.end() ? nullptr : &*child;
  }
  Node* find(Kind wanted) {
    const auto child = std::ranges::find(children, wanted, &Node::kind);
    return child == children.end() ? nullptr : &*child;
  }
  void erase(Kind unwanted) {
    std::erase_if(children, [&](const Node& child) { return child.kind == unwanted; });
  }

  Node& operator[](size_t index) { return children[index]; }
  const Node& operator[](size_t index) const { return children[index]; }

  [[nodiscard]] bool is(Kind wanted, std::string_view spelled) const {
    return kind == wanted && text == spelled;
  }

  Kind kind;
  std::string text;
  std::vector<Node> children;
  std::string label;
  /// Where it starts in the user's text.
  size_t position = 0;
  /// Of a table: the query of the CTE that it names, if that is a plain, earlier one.
  std::shared_ptr<const Node> definition;
  /// Of a table or derived: its query, as the user wrote it, gives rows that tie newest first.
  bool descending = false;
  /// Of a parameter: it jumps about, as it is the total of each record's own key.
  bool keyed = false;
};

/// Builds a node, moving its children in.
template <typename... Children>
Node make(Kind kind, std::string_view text, Children... children) {
  Node node{kind, std::string(text)};
  node.children.reserve(sizeof...(children));
  (node.children.push_back(std::move(children)), ...);
  return node;
}

template <typename... Arguments>
Node make_call(std::string_view function, Arguments... arguments) {
  return make(Kind::call, function, make(Kind::list, "", std::move(arguments)...));
}

inline Node make_binary(std::string_view sign, Node left, Node right) {
  return make(Kind::binary, sign, std::move(left), std::move(right));
}

inline Node negated_if(bool negated, Node test) {
  return negated ? make(Kind::unary, "NOT", std::move(test)) : std::move(test);
}

/// 1 if it holds, and otherwise NULL.
inline Node one_if(Node condition) {
  return make(Kind::case_of, "",
              make(Kind::when, "", std::move(condition), make(Kind::number, "1")));
}

/// Where there are no tables, what a column names: `a.b` is a path.
inline std::string path_of(const Node& column) {
  return column.label.empty() ? column.text : column.label + "." + column.text;
}

/// One or more conditions with AND between.
Node all_of(std::vector<Node> conditions);
/// The parts of a condition that has AND between them.
std::vector<Node> conjuncts(const Node& condition);

/// Adds it after what a select's WHERE or HAVING has.
void add_condition(Node& select, Kind clause, Node condition);

/// `SELECT expression`.
inline Node make_select(Node expression) {
  return make(Kind::select, "", make(Kind::items, "", make(Kind::item, "", std::move(expression))));
}

inline Node make_query(Node core) { return make(Kind::query, "", std::move(core)); }

/// Whether `test` holds for the node or anything inside it.
template <typename Test>
bool any_within(const Node& node, const Test& test) {
  return test(node) || std::ranges::any_of(node.children, [&](const Node& child) {
           return any_within(child, test);
         });
}

inline bool contains(const Node& node, Kind kind) {
  return any_within(node, [&](const Node& part) { return part.kind == kind; });
}

/// Calls `visit` for everything inside the node, and then for the node.
template <typename Tree, typename Visit>
void for_each_within(Tree& node, const Visit& visit) {
  for (auto& child : node.children) for_each_within(child, visit);
  visit(node);
}

/// The same, but it does not enter subqueries.
template <typename Visit>
void for_each_in_this_select(Node& node, const Visit& visit) {
  for (Node& child : node.children) {
    if (child.kind != Kind::query) for_each_in_this_select(child, visit);
  }
  visit(node);
}

/// How tightly a binary operator binds, from 1 for OR; 0 if it is not one.
int precedence(std::string_view binary_operator);

constexpr int tightest = 100;

/// A copy, for a rewrite that needs a part twice. Nested, such rewrites would grow without bound,
/// so this throws Error for a huge part.
Node duplicate(const Node& node);

/// SQL that reads back as the same tree. A query is in parentheses, and a statement is not.
std::string print(const Node& node);
std::string print_statement(const Node& query);

}  // namespace setsuna::sql
