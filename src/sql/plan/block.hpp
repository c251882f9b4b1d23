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

struct Cut;

/// What a select reads, by its FROM and WHERE, as a range of one stream. It sees through plain
/// subqueries and CTEs. Every member throws NotMaintained for what has no such form.
class Block {
 public:
  Block(const Node& select, const Connection& connection);

  /// Narrows it by a condition in the select's terms.
  void restrict(const Node& condition);

  /// Keeps only the rows that a LIMIT lets through.
  void limit(const Cut& cut);

  /// An expression in the select's terms, as one of the stream's columns and nothing else.
  [[nodiscard]] Node row_expression(const Node& expression) const;

  [[nodiscard]] const RangeSpec& range() const { return range_; }
  /// Conditions that apply after the range's limit.
  [[nodiscard]] const std::vector<Node>& later_conditions() const { return later_conditions_; }
  [[nodiscard]] bool oldest_first() const { return oldest_first_; }

  /// For `--explain`: "the last 5 rows of pipe where ...".
  [[nodiscard]] std::string describe() const;

 private:
  struct Column {
    std::string name;
    Node expression;
  };

  void read_stream(const Window& stream, const Connection& connection);
  void read_subquery(const Node& query, const Connection& connection);
  void translate(Node& expression) const;
  bool add_bound(const Node& condition);

  RangeSpec range_{};
  std::vector<Node> later_conditions_;
  bool oldest_first_ = true;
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

/// Whether an expression is the same for every row, and moves with the stream if it moves at all.
bool is_row_independent(const Node& expression);

}  // namespace setsuna::sql
