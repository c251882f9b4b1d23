#pragma once

#include <optional>
#include <string>
#include <vector>

#include "range.hpp"

namespace setsuna::sql {

/// Thrown while planning, for a part of a query that has to be run anew for each record.
struct NotMaintained {
  std::string reason;
};

/// A select in its query, and how much of that query's result is read.
struct Site {
  [[nodiscard]] bool stops_early() const;

  Node& query;
  Node& select;
  Demand demand;
};

/// Takes ORDER BY off a query whose rows come in that order.
void drop_order(Node& query);

struct Cut;

/// What a select reads, by its FROM and WHERE, as a range of one stream. It sees through plain
/// subqueries and CTEs. Every member throws NotMaintained for what has no such form.
class Block {
 public:
  /// Only the rows for which each of some expressions equals a value that does not depend on the
  /// row.
  struct Key {
    std::vector<Node> of_row;
    std::vector<Node> sought;
  };

  /// `node` is a select, or one source in a FROM.
  Block(const Node& node, const Connection& connection);

  /// Narrows it by a condition in the select's terms.
  void restrict(const Node& condition);
  // These narrow it by a condition of one kind only, and return whether it was.
  bool restrict_for_any_record(const Node& condition);
  bool add_key(const Node& condition);

  /// Keeps only the rows that a LIMIT lets through.
  void limit(const Cut& cut);

  /// An expression in the select's terms, as one of the stream's columns and nothing else.
  [[nodiscard]] Node row_expression(const Node& expression) const;

  /// The same, but it may hold anything beside columns. None if one of those is not the block's.
  [[nodiscard]] std::optional<Node> translated(const Node& expression) const;
  /// A column's name as its source spells it.
  [[nodiscard]] const std::string& name_of(const Node& column) const;

  [[nodiscard]] const RangeSpec& range() const { return range_; }
  /// It applies after the range's limit.
  [[nodiscard]] const Key& key() const { return key_; }
  /// Whether a bound of the range may move with the current record.
  [[nodiscard]] bool follows_record() const;
  /// Conditions that apply after the range's limit.
  [[nodiscard]] const std::vector<Node>& later_conditions() const { return later_conditions_; }
  [[nodiscard]] bool oldest_first() const { return oldest_first_; }

  /// For `--explain`: "the last 5 rows of pipe where ...".
  [[nodiscard]] std::string describe() const;
  /// Empty if it has none.
  [[nodiscard]] std::string describe_key() const;

 private:
  struct Column {
    std::string name;
    Node expression;
  };

  void read_stream(const Window& stream, const Connection& connection);
  void read_subquery(const Node& query, const Connection& connection);
  [[nodiscard]] const Column& find_column(const Node& column) const;
  void translate(Node& expression) const;
  bool add_bound(const Node& condition);

  RangeSpec range_{};
  Key key_;
  std::vector<Node> later_conditions_;
  bool oldest_first_ = true;
  /// The query is asked for that stream's records.
  bool is_own_stream_ = false;
  /// What the select calls its source, and that source's columns.
  std::string source_name_;
  std::vector<Column> columns_;
};

/// The ORDER BY and LIMIT of a query that is one row-by-row select over a block.
struct Cut {
  Cut(const Node& query, const Block& block);

  /// None for the order of arrival.
  std::optional<Node> key;
  bool descending = false;
  /// The limit and the offset together.
  std::optional<int64_t> rows;
  int64_t offset = 0;
};

/// Whether an expression gives the same for a row for as long as that is in the window.
bool is_fixed(const Node& expression);

/// Whether a comparison is of two single values, by our rules, and gives the same if it is
/// repeated.
bool compares_values(const Node& comparison);

/// Whether an expression is the same for every row, and moves with the stream if it moves at all.
bool is_row_independent(const Node& expression);

}  // namespace setsuna::sql
