#pragma once

#include <memory>

#include "range.hpp"
#include "setsuna/aggregate/aggregate.hpp"

namespace setsuna::sql {

/// Aggregates over a range, kept up to date.
class Totals final : public State, RowReceiver {
 public:
  /// Of the range's rows, only those that pass `conditions` are counted.
  Totals(Workspace& workspace, const RangeSpec& range, const std::vector<Node>& conditions);

  /// Returns the aggregate's result as a parameter. `setting` does not depend on the row.
  Parameter add(const AggregateKind& kind, Node argument, const Node* setting);

  void advance(const Moment& moment) override;
  void expire() override { range_->expire(); }

 private:
  struct Total {
    [[nodiscard]] std::unique_ptr<Aggregate> make() const {
      return kind->make(setting ? setting->value() : Value());
    }

    const AggregateKind* kind;
    RowValue argument;
    std::optional<Scalar> setting;
    /// Null before the first advance, and while the setting is bad.
    std::unique_ptr<Aggregate> aggregate;
  };

  void enter(Row row) override { change(row, &Aggregate::add); }
  void leave(Row row) override { change(row, &Aggregate::remove); }
  void clear() override;
  void change(Row row, void (Aggregate::*how)(Value));

  Workspace& workspace_;
  const Window& stream_;
  std::unique_ptr<Range> range_;
  RowFilter filter_;
  std::vector<Total> totals_;
};

}  // namespace setsuna::sql
