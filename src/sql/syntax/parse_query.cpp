#include <array>

#include "parser.hpp"

namespace setsuna::sql {
namespace {

using Type = Token::Type;

constexpr int max_depth = 1000;
constexpr int query_depth = 20;

Node word(std::string_view text) { return make(Kind::word, text); }

}  // namespace

void Parser::Depth::deepen(int levels) {
  parser_.depth_ += levels;
  if (parser_.depth_ > max_depth) throw parser_.tokens_.error("the query is nested too deeply");
}

Node Parser::statement() {
  if (!at_query()) throw tokens_.expected("SELECT, as queries are read-only");
  Node tree = query();
  while (tokens_.accept(";")) {
  }
  if (tokens_.peek().type != Type::end) throw tokens_.expected("the end of the query");
  return tree;
}

bool Parser::at_query(size_t ahead) const {
  const std::string& key = tokens_.peek(ahead).key;
  const std::string& next = tokens_.peek(ahead + 1).key;
  if (key == "VALUES") return next == "(";
  // Either may be a column's name, as in `max(with)`.
  return (key == "SELECT" || key == "WITH") && next != ")" && next != ",";
}

Node Parser::query() {
  Depth depth(*this);
  depth.deepen(query_depth);
  Node node{Kind::query};
  if (tokens_.accept("WITH")) {
    tokens_.accept("RECURSIVE");
    node.children.push_back(comma_list(Kind::with, [&] { return cte(); }));
  }
  for (bool more = true; more;) {
    node.children.push_back(core());
    more = false;
    for (const std::string_view joiner : {"UNION ALL", "UNION", "INTERSECT", "EXCEPT"}) {
      if (more || !tokens_.accept(joiner)) continue;
      node.children.push_back(word(joiner));
      more = true;
    }
  }
  if (tokens_.at("ORDER")) node.children.push_back(order_by());
  if (tokens_.at("LIMIT")) node.children.push_back(limit());
  return node;
}

Node Parser::lone_expression() {
  Node node = expression();
  if (tokens_.peek().type != Type::end) throw tokens_.expected("the end of the condition");
  return node;
}

Node Parser::subquery() {
  tokens_.expect("(");
  Node node = query();
  tokens_.expect(")");
  return node;
}

Node Parser::cte() {
  Node node = make(Kind::cte, tokens_.expect_name("a name for the subquery"));
  if (tokens_.at("(")) node.children.push_back(names());
  tokens_.expect("AS");
  for (const std::string_view hint : {"MATERIALIZED", "NOT MATERIALIZED"}) {
    if (tokens_.accept(hint)) node.children.push_back(word(hint));
  }
  node.children.push_back(subquery());
  return node;
}

Node Parser::core() {
  if (tokens_.accept("VALUES")) return comma_list(Kind::values, [&] { return parenthesized(); });
  tokens_.expect("SELECT");
  Node node{Kind::select};
  if (!at_keyword_column()) {
    if (tokens_.accept("DISTINCT")) {
      node.label = "DISTINCT";
    } else {
      tokens_.accept("ALL");
    }
  }
  auto& clauses = node.children;
  clauses.push_back(comma_list(Kind::items, [&] { return item(); }));
  if (tokens_.accept("FROM")) clauses.push_back(sources(Kind::from));
  if (tokens_.accept("WHERE")) clauses.push_back(make(Kind::where, "", expression()));
  if (tokens_.accept("GROUP")) {
    tokens_.expect("BY");
    clauses.push_back(expressions(Kind::group_by));
  }
  if (tokens_.accept("HAVING")) clauses.push_back(make(Kind::having, "", expression()));
  if (tokens_.accept("WINDOW")) {
    clauses.push_back(comma_list(Kind::windows, [&] {
      Node name = make(Kind::name, tokens_.expect_name("a name for the window"));
      tokens_.expect("AS");
      return make(Kind::phrase, "", std::move(name), word("AS"), window());
    }));
  }
  return node;
}

Node Parser::item() {
  if (tokens_.accept("*")) return {Kind::star};
  if (tokens_.peek(1).key == "." && tokens_.peek(2).key == "*") {
    Node star{.kind = Kind::star, .label = tokens_.expect_name("a table")};
    tokens_.expect(". *");
    return star;
  }
  const size_t begin = tokens_.peek().begin;
  Node node = make(Kind::item, "", expression());
  // SQLite names a result after its text, which is about to be rewritten.
  if (node[0].kind != Kind::column) node.text = tokens_.text_since(begin);
  if (std::string name = alias(); !name.empty()) node.text = std::move(name);
  return node;
}

std::string Parser::alias() {
  const bool announced = tokens_.accept("AS");
  if (tokens_.peek().type == Type::string) return tokens_.take().text;
  if (announced) return tokens_.expect_name("a name");
  const bool window_clause = tokens_.at("WINDOW") && tokens_.peek(2).key == "AS";
  return tokens_.at_name() && !window_clause ? tokens_.take().text : "";
}

Node Parser::sources(Kind kind) {
  constexpr std::array<std::string_view, 7> join_words{"NATURAL", "LEFT",  "RIGHT", "FULL",
                                                       "OUTER",   "INNER", "CROSS"};
  Node node{kind};
  auto& parts = node.children;
  while (true) {
    parts.push_back(source());
    if (tokens_.accept("ON")) {
      parts.push_back(make(Kind::phrase, "", word("ON"), expression()));
    } else if (tokens_.accept("USING")) {
      parts.push_back(make(Kind::phrase, "", word("USING"), names()));
    }
    std::string joiner;
    while (std::ranges::count(join_words, tokens_.peek().key) > 0)
      joiner += tokens_.take().key + " ";
    if (joiner.empty() && tokens_.accept(",")) {
      parts.push_back(word(","));
    } else if (!joiner.empty() || tokens_.at("JOIN")) {
      tokens_.expect("JOIN");
      parts.push_back(word(joiner + "JOIN"));
    } else {
      return node;
    }
  }
}

Node Parser::source() {
  Node node{.kind = Kind::table, .position = tokens_.peek().begin};
  if (tokens_.at("(") && at_query(1)) {
    node = make(Kind::derived, "", subquery());
  } else if (tokens_.accept("(")) {
    Depth depth(*this);
    depth.deepen(query_depth);
    Node joined = sources(Kind::joined);
    tokens_.expect(")");
    node = joined.children.size() == 1 ? std::move(joined[0]) : std::move(joined);
  } else {
    node.text = tokens_.expect_name("a table");
    if (tokens_.at("(")) node.children.push_back(parenthesized());
  }
  if (std::string name = alias(); !name.empty()) node.label = std::move(name);
  return node;
}

Node Parser::names() {
  tokens_.expect("(");
  Node list =
      comma_list(Kind::list, [&] { return make(Kind::name, tokens_.expect_name("a column")); });
  tokens_.expect(")");
  return list;
}

Node Parser::order_by() {
  tokens_.expect("ORDER");
  tokens_.expect("BY");
  return comma_list(Kind::order_by, [&] {
    Node term = make(Kind::term, "ASC", expression());
    if (tokens_.at("ASC") || tokens_.at("DESC")) term.text = tokens_.take().key;
    for (const std::string_view nulls : {"NULLS FIRST", "NULLS LAST"}) {
      if (tokens_.accept(nulls)) term.label = nulls;
    }
    return term;
  });
}

Node Parser::limit() {
  tokens_.expect("LIMIT");
  Node node = make(Kind::limit, "", expression());
  if (tokens_.accept("OFFSET")) {
    node.children.push_back(expression());
  } else if (tokens_.accept(",")) {
    node.children.insert(node.children.begin(), expression());
  }
  return node;
}

Node Parser::window() {
  const auto at_frame = [&] {
    return tokens_.at("ROWS") || tokens_.at("RANGE") || tokens_.at("GROUPS");
  };
  tokens_.expect("(");
  Node node{Kind::window};
  if (tokens_.at_name() && !at_frame() && !tokens_.at("PARTITION BY")) {
    node.children.push_back(make(Kind::name, tokens_.take().text));
  }
  if (tokens_.accept("PARTITION BY")) node.children.push_back(expressions(Kind::partition));
  if (tokens_.at("ORDER")) node.children.push_back(order_by());
  if (at_frame()) {
    Node frame{Kind::frame};
    while (!tokens_.at(")") && tokens_.peek().type != Type::end) {
      const bool is_word = tokens_.peek().type == Type::word;
      frame.children.push_back(is_word ? word(tokens_.take().key) : expression());
    }
    node.children.push_back(std::move(frame));
  }
  tokens_.expect(")");
  return node;
}

}  // namespace setsuna::sql
