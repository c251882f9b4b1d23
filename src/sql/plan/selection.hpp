#pragma once

#include "setsuna/aggregate/leaders.hpp"
#include "sliding_range.hpp"

namespace setsuna::sql {

/// The rows of a range, as a list.
class Selection final : public SlidingRange {
 public:
  Selection(Workspace& workspace, const RangeSpec& range, const Window& own, bool newest_first)
      : SlidingRange(workspace, range, own), newest_first_(newest_first) {}

  [[nodiscard]] const RowList& rows() const { return rows_; }

 private:
  void enter(Row row) override { newest_first_ ? rows_.push_front(row) : rows_.push_back(row); }
  void leave(Row /*row*/) override { newest_first_ ? rows_.pop_back() : rows_.pop_front(); }
  void clear() override { rows_.clear(); }

  bool newest_first_;
  RowList rows_;
};

/// The first rows of a range when it is sorted by a key, as a list.
class TopRows final : public SlidingRange {
 public:
  TopRows(Workspace& workspace, const RangeSpec& range, const Window& own, Node key,
          bool descending, size_t count);

  void advance(const Moment& moment) override;
  /// As of the last advance.
  [[nodiscard]] const RowList& rows() const { return rows_; }

 private:
  struct Entry {
    SortKey key;
    RowId arrival;
    Row row;
  };
  struct Earlier {
    bool operator()(const Entry& a, const Entry& b) const {
      const auto by_key = a.key <=> b.key;
      const auto order = by_key != 0 ? by_key : a.arrival <=> b.arrival;
      return descending ? order > 0 : order < 0;
    }

    bool descending;
  };

  Entry entry_for(Row row) { return {SortKey(key_.of(row)), row.id(), row}; }
  void enter(Row row) override { leaders_.add(entry_for(row)); }
  void leave(Row row) override { leaders_.remove(entry_for(row)); }
  void clear() override { leaders_.clear(); }

  RowValue key_;
  size_t count_;
  Leaders<Entry, Earlier> leaders_;
  RowList rows_;
};

}  // namespace setsuna::sql
