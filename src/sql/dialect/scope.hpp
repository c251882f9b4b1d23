#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/tree.hpp"

namespace setsuna::sql {

/// The sources in the nearest FROM around a part of a query.
class Scope {
 public:
  /// Outside any FROM, it stands for all that the query reads.
  explicit Scope(const Node& query) : sources_{&query} {}

  /// The scope of the children of `node`.
  [[nodiscard]] Scope inside(const Node& node) const;

  /// The names of the streams that lie behind the source of this name, or else behind all of them.
  [[nodiscard]] std::set<std::string> streams(std::string_view qualifier = "") const;

 private:
  std::vector<const Node*> sources_;
};

}  // namespace setsuna::sql
