#include <array>

#include "parser.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna::sql {
namespace {

using Type = Token::Type;

/// What a pair of parentheses counts for, against 1 for each operator of a chain.
constexpr int nesting_depth = 5;

int test_level() { return precedence("="); }

/// Two comparisons say more to the planner, but only a column is safe to evaluate twice.
Node between(Node operand, Node low, Node high) {
  if (operand.kind != Kind::column) {
    return make_call("is_between", std::move(operand), std::move(low), std::move(high));
  }
  return make_binary("AND", make_binary(">=", operand, std::move(low)),
                     make_binary("<=", operand, std::move(high)));
}

}  // namespace

Node Parser::expression(int weakest) {
  Depth depth(*this);
  depth.deepen(nesting_depth);
  Node node = prefixed();
  while (extend(node, weakest)) depth.deepen(1);
  return node;
}

Node Parser::expressions(Kind kind) {
  return comma_list(kind, [&] { return expression(); });
}

Node Parser::parenthesized() {
  tokens_.expect("(");
  Node list = tokens_.at(")") ? Node{Kind::list} : expressions(Kind::list);
  tokens_.expect(")");
  return list;
}

/// Makes `left` the left side of the next operator, if that binds at least as tightly as `weakest`.
bool Parser::extend(Node& left, int weakest) {
  if (tokens_.accept("COLLATE")) {
    left = make(Kind::collate, tokens_.expect_name("a collation"), std::move(left));
    return true;
  }
  if (weakest <= test_level() && extend_test(left)) return true;
  const std::string& sign = tokens_.peek().key;
  const int level = sign.empty() ? 0 : precedence(sign);
  if (level < weakest) return false;
  tokens_.take();
  left = make_binary(sign, std::move(left), expression(level + 1));
  return true;
}

/// The operators made of words: IS, IN, BETWEEN, LIKE and their kin.
bool Parser::extend_test(Node& left) {
  const auto operand = [&] { return expression(test_level() + 1); };
  if (tokens_.at("ISNULL") || tokens_.at("NOTNULL") || tokens_.at("NOT NULL")) {
    const bool negated = tokens_.accept("NOT NULL") || tokens_.take().key == "NOTNULL";
    left = make_binary(negated ? "IS NOT" : "IS", std::move(left), make(Kind::literal, "NULL"));
    return true;
  }
  if (tokens_.accept("IS")) {
    bool negated = tokens_.accept("NOT");
    if (tokens_.accept("DISTINCT FROM")) negated = !negated;
    left = make_binary(negated ? "IS NOT" : "IS", std::move(left), operand());
    return true;
  }

  const bool negated = tokens_.at("NOT");
  const std::string& key = tokens_.peek(negated ? 1 : 0).key;
  constexpr std::array<std::string_view, 5> tests{"IN", "BETWEEN", "LIKE", "GLOB", "REGEXP"};
  if (std::ranges::count(tests, key) == 0) return false;
  const std::string sign = negated ? "NOT " + key : key;
  tokens_.expect(sign);
  if (key == "IN") {
    left = make(Kind::in, sign, std::move(left), members());
  } else if (key == "BETWEEN") {
    Node low = operand();
    tokens_.expect("AND");
    left = negated_if(negated, between(std::move(left), std::move(low), operand()));
  } else if (Node pattern = operand(); key == "LIKE" && tokens_.accept("ESCAPE")) {
    left = negated_if(negated, make_call("like", std::move(pattern), std::move(left), operand()));
  } else {
    left = make_binary(sign, std::move(left), std::move(pattern));
  }
  return true;
}

/// What follows IN.
Node Parser::members() {
  if (tokens_.at("(")) return at_query(1) ? subquery() : parenthesized();
  Node table{.kind = Kind::table, .position = tokens_.peek().begin};
  table.text = tokens_.expect_name("a list in parentheses");
  return make_query(make(Kind::select, "", make(Kind::items, "", Node{Kind::star}),
                         make(Kind::from, "", std::move(table))));
}

Node Parser::prefixed() {
  if (!at_keyword_column() && tokens_.accept("NOT"))
    return make(Kind::unary, "NOT", expression(test_level()));
  if (tokens_.at("-") || tokens_.at("+") || tokens_.at("~")) {
    const std::string& sign = tokens_.take().key;
    Node operand = expression(tightest);
    const bool unsigned_number = operand.kind == Kind::number && !operand.text.starts_with('-');
    if (sign == "-" && unsigned_number) return make(Kind::number, sign + operand.text);
    return make(Kind::unary, sign, std::move(operand));
  }
  const size_t position = tokens_.peek().begin;
  const bool grouped = tokens_.at("(");
  Node node = primary();
  if (!grouped) node.position = position;
  return node;
}

Node Parser::primary() {
  const Token& token = tokens_.peek();
  if (token.type == Type::number) return make(Kind::number, tokens_.take().text);
  if (token.type == Type::string) return make(Kind::string, tokens_.take().text);
  if (token.type == Type::blob) return make(Kind::literal, tokens_.take().text);
  if (tokens_.at("NULL") || tokens_.at("TRUE") || tokens_.at("FALSE")) {
    return make(Kind::literal, tokens_.take().key);
  }
  if (tokens_.at(":") || tokens_.at("%")) return field();
  if (tokens_.at("(")) {
    if (at_query(1)) return subquery();
    tokens_.take();
    Node list = expressions(Kind::list);
    tokens_.expect(")");
    return list.children.size() == 1 ? std::move(list[0]) : std::move(list);
  }
  if (at_keyword_column()) return column();
  if (tokens_.accept("CASE")) return case_of();
  if (tokens_.accept("EXISTS")) return make(Kind::exists, "", subquery());
  if (tokens_.accept("CAST (")) return cast();
  for (const auto& [key, function] : {std::pair{"CURRENT_TIMESTAMP", "now"},
                                      {"CURRENT_DATE", "date"},
                                      {"CURRENT_TIME", "time"}}) {
    if (tokens_.at_users_name() || !tokens_.accept(key)) continue;
    tokens_.accept("( )");
    return make_call(function);
  }
  if (!tokens_.at_name()) throw tokens_.expected("an expression");
  return token.type == Type::word && tokens_.peek(1).key == "(" ? call() : column();
}

/// A reserved word is one of the user's columns if what follows could not follow the keyword.
bool Parser::at_keyword_column() const {
  if (!tokens_.at_keyword_name()) return false;
  const Token& next = tokens_.peek(1);
  if (tokens_.at("CASE WHEN") || tokens_.at("DISTINCT *") || tokens_.at("ALL *")) return false;
  if (tokens_.at("NOT") || tokens_.at("CASE") || tokens_.at("DISTINCT") || tokens_.at("ALL")) {
    return next.key == "," || next.key == ")" || next.key == "FROM" ||
           precedence(next.key) == test_level();
  }
  return next.key != "(";
}

/// An operator cannot start an expression, so a `%` here is never a remainder.
Node Parser::field() {
  const std::string& mark = tokens_.take().key;
  const Type type = tokens_.peek().type;
  if (type != Type::word && type != Type::quoted_name)
    throw tokens_.expected("the name of a field");
  Node node = make(Kind::field, tokens_.take().text);
  if (mark == "%") tokens_.expect("%");
  return node;
}

Node Parser::case_of() {
  Node node{Kind::case_of};
  if (!tokens_.at("WHEN")) node.children.push_back(expression());
  do {
    tokens_.expect("WHEN");
    Node test = expression();
    tokens_.expect("THEN");
    node.children.push_back(make(Kind::when, "", std::move(test), expression()));
  } while (tokens_.at("WHEN"));
  if (tokens_.accept("ELSE")) node.children.push_back(make(Kind::otherwise, "", expression()));
  tokens_.expect("END");
  return node;
}

Node Parser::cast() {
  Node node = make(Kind::cast, "", expression());
  tokens_.expect("AS");
  if (tokens_.peek().type != Type::word) throw tokens_.expected("a type");
  while (tokens_.peek().type == Type::word)
    node.text += (node.text.empty() ? "" : " ") + tokens_.take().key;
  // SQLite ignores a type's size.
  if (tokens_.at("(")) parenthesized();
  tokens_.expect(")");
  return node;
}

Node Parser::call() {
  Node node = make_call(lower_ascii(tokens_.take().text));
  tokens_.expect("(");
  if (!tokens_.accept("*") && !tokens_.at(")")) {
    if (!at_keyword_column() && !tokens_.accept("ALL") && tokens_.accept("DISTINCT"))
      node.label = "DISTINCT";
    node[0] = expressions(Kind::list);
  }
  tokens_.expect(")");
  if (tokens_.accept("FILTER ( WHERE")) {
    node.children.push_back(make(Kind::filter, "", expression()));
    tokens_.expect(")");
  }
  const Token& next = tokens_.peek(1);
  const bool names_window =
      next.type == Type::quoted_name || (next.type == Type::word && !is_reserved(next));
  if ((next.key == "(" || names_window) && tokens_.accept("OVER")) {
    node.children.push_back(
        make(Kind::over, "", names_window ? make(Kind::name, tokens_.take().text) : window()));
  }
  return node;
}

Node Parser::column() {
  Node node = make(Kind::column, tokens_.take().text);
  if (tokens_.accept(".")) {
    const bool is_word = tokens_.peek().type == Type::word;
    node.label =
        std::exchange(node.text, is_word ? tokens_.take().text : tokens_.expect_name("a column"));
  }
  return node;
}

}  // namespace setsuna::sql
