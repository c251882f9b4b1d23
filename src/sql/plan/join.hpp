#pragma once

#include <bitset>
#include <optional>
#include <vector>

#include "sqlite/connection.hpp"
#include "syntax/tree.hpp"

namespace setsuna::sql {

/// A select's sources, and which of its conditions pick the rows of each.
class Join {
 public:
  /// By their places in FROM. SQLite joins no more than this.
  using Sources = std::bitset<64>;

  struct Source {
    Node* node;
    /// Null unless it is a stream.
    const Window* stream;
    /// A row of it that fails one of these adds nothing to the result.
    std::vector<Node> conditions;
  };

  /// None for a join that it does not see through: RIGHT, FULL, NATURAL or one in parentheses.
  static std::optional<Join> read(Node& select, const Connection& connection);

  [[nodiscard]] const std::vector<Source>& sources() const { return sources_; }
  /// Whether SQLite reads the sources in the order written.
  [[nodiscard]] bool is_ordered() const { return ordered_; }

  /// The sources whose columns an expression may name. A column of an outer query is of none.
  [[nodiscard]] Sources named_by(const Node& expression) const;

 private:
  Join(const Node& select, const Connection& connection)
      : select_(&select), connection_(&connection) {}

  [[nodiscard]] std::vector<Node> read_constraint(const Node& phrase) const;
  [[nodiscard]] Sources owners_of(const Node& column) const;
  [[nodiscard]] bool has_column(const Source& source, std::string_view name) const;

  const Node* select_;
  const Connection* connection_;
  std::vector<Source> sources_;
  bool ordered_ = false;
};

}  // namespace setsuna::sql
