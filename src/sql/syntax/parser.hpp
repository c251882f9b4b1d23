#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tokens.hpp"
#include "tree.hpp"

namespace setsuna::sql {

/// Reads SQLite's SELECT, with `:name` and `%name%` for fields of the current record.
class Parser {
 public:
  struct Rollup {
    /// It has no FROM.
    Node select;
    std::string table;
    std::vector<std::string> apps;
    std::vector<std::string> spans;
    std::vector<std::string> save_names;
  };

  /// `names` may be used bare although they are keywords.
  Parser(std::string_view sql, std::vector<std::string> names, Spelling spelling = Spelling::sql)
      : tokens_(sql, std::move(names), spelling) {}

  /// The one statement that the text must be. Throws Error.
  Node statement();
  /// The same for one expression.
  Node lone_expression();
  /// And for a rollup's SELECT.
  Rollup rollup();

 private:
  /// Counts nesting while it lives, and refuses more than later passes can recurse into.
  class Depth {
   public:
    explicit Depth(Parser& parser) : parser_(parser), start_(parser.depth_) {}
    Depth(const Depth&) = delete;
    Depth& operator=(const Depth&) = delete;
    ~Depth() { parser_.depth_ = start_; }
    void deepen(int levels);

   private:
    Parser& parser_;
    int start_;
  };

  /// One or more of what `read` gives, with commas between.
  template <typename Read>
  Node comma_list(Kind kind, const Read& read) {
    Node list{kind};
    do {
      list.children.push_back(read());
    } while (tokens_.accept(","));
    return list;
  }

  // parse_query.cpp
  [[nodiscard]] bool at_query(size_t ahead = 0) const;
  Node query();
  Node subquery();
  Node cte();
  Node core();
  Node item();
  std::string alias();
  Node sources(Kind kind);
  Node source();
  Node names();
  Node order_by();
  Node limit();
  Node window();

  // parse_rollup.cpp
  Node rollup_item();
  void rollup_clause(Rollup& rollup);
  std::string glued_name(std::string_view what);
  std::string span();

  // parse_expression.cpp
  Node expression(int weakest = 1);
  Node expressions(Kind kind);
  Node parenthesized();
  bool extend(Node& left, int weakest);
  bool extend_test(Node& left);
  Node members();
  Node prefixed();
  Node primary();
  Node field();
  Node case_of();
  Node cast();
  Node call();
  Node column();
  [[nodiscard]] bool at_keyword_column() const;

  Tokens tokens_;
  int depth_ = 0;
};

}  // namespace setsuna::sql
