#pragma once

#include <absl/container/btree_map.h>

#include <functional>

#include "members.hpp"
#include "range.hpp"
#include "setsuna/base/fifo.hpp"

namespace setsuna::sql {

/// The rows of a range by their key, for SQLite to look up.
class Index final : public State, public PickedRows, RowReceiver {
 public:
  struct List : Fifo<Row> {
    void prefetch() const {
      __builtin_prefetch(&front());
      __builtin_prefetch(&back());
    }
  };
  using Lists = KeyTable<List>;

  /// The range has no limit.
  Index(Workspace& workspace, const RangeSpec& range, const std::vector<Node>& key);

  void advance(const Moment& moment) override { range_->advance(moment); }
  void expire() override { range_->expire(); }
  void start(std::span<const Value> key, Reading& reading) const override;

  [[nodiscard]] const Lists& lists() const { return lists_; }

  /// Is called with 1 when a key has got its first row, and with -1 before it loses its last.
  std::function<void(const Lists::Entry&, int)> on_key;
  /// Is called before a key loses any other row.
  std::function<void(const Lists::Entry&)> on_shorten;

 private:
  void enter(Row row) override;
  void leave(Row /*row*/) override { drop_oldest(); }
  void clear() override;
  void drop_oldest();

  std::unique_ptr<Range> range_;
  Lists lists_;
  Members<List> members_;
};

/// The rows of one side of a join whose key is on the other side too, oldest first.
class JoinedRows final : public State, public PickedRows {
 public:
  /// `other` is still empty, and its key has as many values.
  JoinedRows(Workspace& workspace, const RangeSpec& range, const std::vector<Node>& key,
             Index& other);

  void advance(const Moment& moment) override { own_.advance(moment); }
  void expire() override { own_.expire(); }
  void start(std::span<const Value> key, Reading& reading) const override;
  void resume(Reading& reading) const override;

 private:
  struct Match {
    const Index::Lists::Entry* entry = nullptr;
    /// How many of the other side's keys equal it.
    int partners = 0;
  };

  void count_partner(const Index::Lists::Entry& entry, int sign);

  Index own_;
  /// By the oldest row of each.
  absl::btree_map<RowId, Match> matches_;
};

}  // namespace setsuna::sql
