#pragma once

#include "range.hpp"

namespace setsuna::sql {

/// The rows of a range, as a list for SQLite to read.
class Selection final : public State, RowReceiver {
 public:
  Selection(Workspace& workspace, const RangeSpec& range, bool reversed)
      : reversed_(reversed), range_(make_range(workspace, range, *this)) {}

  void advance(const Moment& moment) override { range_->advance(moment); }
  void expire() override { range_->expire(); }

  /// As of the last advance.
  [[nodiscard]] const RowList& rows() const { return rows_; }

 private:
  void enter(Row row) override { reversed_ ? rows_.push_front(row) : rows_.push_back(row); }
  void leave(Row /*row*/) override { reversed_ ? rows_.pop_back() : rows_.pop_front(); }
  void clear() override { rows_.clear(); }

  bool reversed_;
  RowList rows_;
  std::unique_ptr<Range> range_;
};

}  // namespace setsuna::sql
