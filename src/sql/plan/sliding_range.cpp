#include "sliding_range.hpp"

namespace setsuna::sql {

SlidingRange::SlidingRange(Workspace& workspace, const RangeSpec& spec, const Window& own)
    : stream_(*spec.stream),
      filter_(workspace, spec.conditions, stream_, failure_),
      most_members_(spec.last.value_or(INT64_MAX)) {
  for (const auto& [column, relation, value] : spec.bounds) {
    const bool lower = relation == Relation::greater || relation == Relation::at_least;
    (lower ? lower_bounds_ : upper_bounds_)
        .push_back({Scalar(workspace, value, own), ColumnTest(column, relation, Value())});
  }
}

void SlidingRange::advance(const Moment& moment) {
  update(lower_bounds_, moment);
  update(upper_bounds_, moment);

  SlidingRange::expire();
  if (!lower_bounds_.empty()) {
    while (tail_ < head_ && !admit(lower_bounds_, tail_rows_.at(tail_))) drop_oldest();
    while (tail_ == head_ && head_ < stream_.end() && !admit(lower_bounds_, head_rows_.at(head_)))
      tail_ = ++head_;
  }
  while (head_ < stream_.end()) {
    const Row row = head_rows_.at(head_);
    if (!admit(upper_bounds_, row)) break;
    ++head_;
    if (!filter_.passes(row)) continue;
    enter(row);
    ++members_;
    while (members_ > most_members_) drop_oldest();
  }
  if (failure_.row >= tail_) throw Error("{}", failure_.message);
}

void SlidingRange::expire() {
  while (tail_ < std::min(head_, stream_.begin())) drop_oldest();
  if (head_ < stream_.begin()) tail_ = head_ = stream_.begin();
}

void SlidingRange::restart() {
  clear();
  failure_ = {};
  tail_ = head_ = members_ = 0;
}

void SlidingRange::update(std::vector<Bound>& bounds, const Moment& moment) {
  for (auto& [scalar, test] : bounds) {
    if (!scalar.update(moment)) continue;
    const Value before = test.constant();
    const Value after = scalar.value();
    // The cursors only go forward. Texts do not sort as their numbers do, so check both orders.
    const bool forward = before.is_text() == after.is_text() &&
                         holds(after, Relation::at_least, before) == true &&
                         holds(to_number(after), Relation::at_least, before) == true;
    if (!forward) restart();
    test.set_constant(after);
  }
}

bool SlidingRange::admit(std::vector<Bound>& bounds, Row row) {
  return std::ranges::all_of(bounds, [&](Bound& bound) { return bound.test.passes(row); });
}

void SlidingRange::drop_oldest() {
  const Row row = tail_rows_.at(tail_++);
  if (!filter_.passes(row)) return;
  leave(row);
  --members_;
}

}  // namespace setsuna::sql
