#pragma once

#include <absl/container/flat_hash_map.h>

#include <set>

#include "sought_key.hpp"
#include "sqlite/computed_table.hpp"
#include "totals.hpp"

namespace setsuna::sql {

/// A GROUP BY, in terms of its stream.
struct Grouping {
  /// Their blocks have the same key. The first counts the rows.
  std::vector<Call> calls;
  std::vector<Node> key;
  // These name the calls by `computed_column`, and depend on nothing else.
  std::vector<Node> conditions;
  /// Terms of ORDER BY. Ties, or all if there are none, go by the key.
  std::vector<Node> order;
};

/// The groups that pass the conditions, in order, with a column for each call. A group is tested
/// again only when its rows change. One on which an expression fails is let through, for the query
/// that reads it to fail.
class PassingGroups final : public State, public ComputedRows {
 public:
  PassingGroups(Workspace& workspace, const Grouping& grouping);

  void advance(const Moment& moment) override;
  bool seek(const Moment& moment) override { return sought_.find(parts_, moment, part_); }
  void expire() override;

  [[nodiscard]] std::unique_ptr<Reader> read() const override;

 private:
  using Entry = Totals::Groups::Entry;
  class PartReader;

  struct Passed {
    struct Term {
      SortKey key;
      bool descending;
    };

    bool operator<(const Passed& other) const;

    absl::InlinedVector<Term, 1> terms;
    const Entry* entry;
  };
  using Ranking = std::set<Passed>;

  /// The groups of one key that the block may ask for, as in `where ip = :ip group by user`.
  struct Part {
    int64_t groups = 0;
    Ranking passed;
  };

  static std::vector<Node> whole_key(const Grouping& grouping);
  Node make_test(Workspace& workspace, const Grouping& grouping);
  void update(const Entry& entry);
  std::optional<Passed> judge(const Entry& entry);

  Totals totals_;
  SoughtKey sought_;
  std::vector<bool> descending_;
  const Totals::Group* judged_ = nullptr;
  /// Gives a row if `judged_` passes: 1, and what it is sorted by.
  std::optional<Program> test_;
  KeyTable<Part> parts_;
  absl::flat_hash_map<const Entry*, Ranking::iterator> places_;
  const Part* part_ = nullptr;
};

}  // namespace setsuna::sql
