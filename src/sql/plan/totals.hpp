#pragma once

#include <memory>

#include "block.hpp"
#include "key_table.hpp"
#include "setsuna/aggregate/aggregate.hpp"

namespace setsuna::sql {

/// One aggregate call, in terms of its stream.
struct Call {
  /// As it was written.
  std::string text;
  const AggregateKind* kind;
  Block block;
  Node argument;
  /// It does not depend on the row.
  std::optional<Node> setting;
};

/// Aggregates for each key of a stream's rows, kept up to date. No key makes one group.
class Totals {
 public:
  struct Group {
    void prefetch() const {
      for (const auto& aggregate : aggregates) __builtin_prefetch(aggregate.get());
    }

    /// By their numbers. One that has had no value is null.
    absl::InlinedVector<std::unique_ptr<Aggregate>, 2> aggregates;
    /// How many rows of any range it has.
    int64_t rows = 0;
    // Since it was last settled.
    bool changed = false;
    bool is_new = true;
  };
  using Groups = KeyTable<Group>;

  /// The calls are numbered in this order. Their blocks' own keys are ignored.
  Totals(Workspace& workspace, const std::vector<Call>& calls, const std::vector<Node>& key);
  Totals(const Totals&) = delete;
  Totals& operator=(const Totals&) = delete;
  ~Totals();

  /// As for a State.
  void advance(const Moment& moment);
  void expire();

  /// Shows `visit` each group that has changed since the last call, and then frees it if it has no
  /// rows.
  template <typename Visit>
  void settle(const Visit& visit) {
    for (Groups::Entry* entry : changed_) {
      visit(*entry);
      entry->kept.changed = entry->kept.is_new = false;
      if (entry->kept.rows == 0 && entry != only_) groups_.erase(*entry);
    }
    changed_.clear();
  }

  [[nodiscard]] const Groups& groups() const { return groups_; }
  /// Null if there is a key.
  [[nodiscard]] const Group* only_group() const {
    return only_ != nullptr ? &only_->kept : nullptr;
  }

  /// A null group stands for one with no rows.
  [[nodiscard]] Value result(const Group* group, size_t number) const {
    if (group != nullptr && group->aggregates[number]) return group->aggregates[number]->result();
    return blanks_[number] ? blanks_[number]->result() : Value();
  }

 private:
  class Feed;

  void note_change(Groups::Entry& entry) {
    if (!std::exchange(entry.kept.changed, true)) changed_.push_back(&entry);
  }

  /// One for each range that the calls read.
  std::vector<std::unique_ptr<Feed>> feeds_;
  /// By number: the aggregate of no values. Null before the first advance, and while its setting is
  /// bad.
  std::vector<std::unique_ptr<Aggregate>> blanks_;
  Groups groups_;
  Groups::Entry* only_ = nullptr;
  std::vector<Groups::Entry*> changed_;
};

}  // namespace setsuna::sql
