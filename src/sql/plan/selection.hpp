#pragma once

#include "range.hpp"
#include "setsuna/base/fifo.hpp"

namespace setsuna::sql {

/// The rows of a range, as a list for SQLite to read.
class Selection final : public State, public PickedRows, RowReceiver {
 public:
  Selection(Workspace& workspace, const RangeSpec& range, bool reversed)
      : reversed_(reversed), range_(make_range(workspace, range, *this)) {}

  void advance(const Moment& moment) override { range_->advance(moment); }
  void expire() override { range_->expire(); }

  void start(std::span<const Value> /*key*/, Reading& reading) const override {
    reading.run = rows_.items();
    reading.backwards = reversed_;
  }

 private:
  void enter(Row row) override { rows_.push_back(row); }
  void leave(Row /*row*/) override { rows_.pop_front(); }
  void clear() override { rows_.clear(); }

  bool reversed_;
  Fifo<Row> rows_;
  std::unique_ptr<Range> range_;
};

}  // namespace setsuna::sql
