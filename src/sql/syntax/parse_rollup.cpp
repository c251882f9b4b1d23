#include "parser.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna::sql {
namespace {

using Type = Token::Type;

bool starts_clause(const Token& token) {
  return token.type == Type::end ||
         is_one_of(token.key, {"FOR", "WHERE", "GROUP", "HAVING", "SAVE", ";"});
}

}  // namespace

Parser::Rollup Parser::rollup() {
  tokens_.expect("SELECT");
  Rollup rollup{make(Kind::select, "", comma_list(Kind::items, [&] { return rollup_item(); }))};
  tokens_.expect("FROM");
  rollup.table = glued_name("a table");
  while (tokens_.peek().type != Type::end && !tokens_.at(";")) rollup_clause(rollup);
  while (tokens_.accept(";")) {
  }
  if (tokens_.peek().type != Type::end) throw tokens_.expected("the end of the query");
  std::ranges::sort(rollup.select.children, {}, &Node::kind);
  return rollup;
}

/// It has a name only if the user has given one.
Node Parser::rollup_item() {
  if (tokens_.accept("*")) return {Kind::star};
  Node node = make(Kind::item, "", expression());
  node.text = alias();
  return node;
}

void Parser::rollup_clause(Rollup& rollup) {
  const auto starts = [&](std::string_view keys, bool is_given) {
    if (is_given && tokens_.at(keys)) throw tokens_.error(fmt::format("{} is given twice", keys));
    return tokens_.accept(keys);
  };
  const auto has = [&](Kind clause) { return rollup.select.find(clause) != nullptr; };
  const auto read_list = [&](std::vector<std::string>& list, const auto& read) {
    do {
      list.push_back(read());
    } while (tokens_.accept(","));
  };
  std::vector<Node>& clauses = rollup.select.children;
  if (starts("FOR", !rollup.apps.empty())) {
    read_list(rollup.apps, [&] { return glued_name("an app"); });
  } else if (starts("WHERE", has(Kind::where))) {
    clauses.push_back(make(Kind::where, "", expression()));
  } else if (starts("GROUP BY", has(Kind::group_by))) {
    clauses.push_back(expressions(Kind::group_by));
  } else if (starts("HAVING", has(Kind::having))) {
    clauses.push_back(make(Kind::having, "", expression()));
  } else if (starts("GROUP TIME", !rollup.spans.empty())) {
    read_list(rollup.spans, [&] { return span(); });
  } else if (starts("SAVE AS", !rollup.save_names.empty())) {
    read_list(rollup.save_names, [&] { return glued_name("a name"); });
  } else {
    throw tokens_.expected("FOR, WHERE, GROUP BY, HAVING, GROUP TIME, SAVE AS or the end");
  }
}

/// Words, numbers and a few signs with no space between, as in `app.table` and `daily_%Y-%m`.
std::string Parser::glued_name(std::string_view what) {
  const auto is_part = [](const Token& token) {
    return token.type == Type::sign ? is_one_of(token.key, {".", "-", "%"})
                                    : token.type != Type::end;
  };
  if (!is_part(tokens_.peek()) || starts_clause(tokens_.peek())) throw tokens_.expected(what);
  std::string name;
  for (size_t end = tokens_.peek().begin; tokens_.peek().begin == end && is_part(tokens_.peek());) {
    end = tokens_.peek().end;
    name += tokens_.take().text;
  }
  return name;
}

std::string Parser::span() {
  const bool is_count = tokens_.peek().type == Type::number;
  std::string text = glued_name("a span such as 1h");
  if (is_count && tokens_.peek().type == Type::word && !starts_clause(tokens_.peek()))
    text += tokens_.take().text;
  return text;
}

}  // namespace setsuna::sql
