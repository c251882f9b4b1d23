#include "totals.hpp"

namespace setsuna::sql {

Totals::Totals(Workspace& workspace, const RangeSpec& range, const std::vector<Node>& conditions)
    : workspace_(workspace),
      stream_(*range.stream),
      range_(make_range(workspace, range, *this)),
      filter_(workspace, conditions, stream_, range_->failure()) {}

Parameter Totals::add(const AggregateKind& kind, Node argument, const Node* setting) {
  const size_t index = totals_.size();
  totals_.push_back({&kind, RowValue(workspace_, std::move(argument), stream_, range_->failure())});
  if (setting != nullptr)
    totals_.back().setting.emplace(workspace_, *setting, workspace_.own_stream());
  return {.value = [this, index](const Moment&) { return totals_[index].aggregate->result(); }};
}

void Totals::advance(const Moment& moment) {
  for (Total& total : totals_) {
    const bool changed = total.setting && total.setting->update(moment);
    if (changed && !(total.aggregate && total.aggregate->adjust(total.setting->value()))) {
      total.aggregate.reset();
      range_->restart();
    }
    if (!total.aggregate) total.aggregate = total.make();
  }
  range_->advance(moment);
}

void Totals::clear() {
  for (Total& total : totals_) {
    if (total.aggregate) total.aggregate = total.make();
  }
}

void Totals::change(Row row, void (Aggregate::*how)(Value)) {
  if (!filter_.passes(row)) return;
  for (Total& total : totals_) {
    const Value value = total.kind->input(total.argument.of(row));
    if (!value.is_null()) (*total.aggregate.*how)(value);
  }
}

}  // namespace setsuna::sql
