#include "sliding_range.hpp"

namespace setsuna::sql {

SlidingRange::SlidingRange(Workspace& workspace, const RangeSpec& spec, RowReceiver& receiver)
    : stream_(*spec.stream),
      receiver_(receiver),
      filter_(workspace, spec.conditions, stream_, spec.is_retested ? nullptr : &failure_),
      most_members_(spec.limit && !spec.limit->key ? spec.limit->rows : INT64_MAX),
      offset_(spec.limit && !spec.limit->key ? static_cast<size_t>(spec.limit->offset) : 0) {
  for (const auto& [column, relation, value] : spec.bounds) {
    const bool lower = relation == Relation::greater || relation == Relation::at_least;
    (lower ? lower_bounds_ : upper_bounds_)
        .push_back({Scalar(workspace, value, workspace.own_stream()),
                    ColumnTest(column, relation, Value())});
  }
}

void SlidingRange::advance(const Moment& moment) {
  for (Bound& bound : lower_bounds_) update(bound, moment);
  for (Bound& bound : upper_bounds_) update(bound, moment);

  expire();
  if (!lower_bounds_.empty()) {
    while (tail_ < head_ && !admit(lower_bounds_, tail_rows_.at(tail_))) drop_oldest();
    while (tail_ == head_ && head_ < stream_.end() && !admit(lower_bounds_, head_rows_.at(head_)))
      tail_ = ++head_;
  }
  while (head_ < stream_.end()) {
    const Row row = head_rows_.at(head_);
    if (!admit(upper_bounds_, row)) break;
    ++head_;
    if (filter_.passes(row)) add(row);
  }
  if (failure_.row >= tail_) throw Error("{}", failure_.message);
}

void SlidingRange::expire() {
  while (tail_ < std::min(head_, stream_.begin())) drop_oldest();
  if (head_ < stream_.begin()) tail_ = head_ = stream_.begin();
}

void SlidingRange::restart() {
  receiver_.clear();
  held_back_.clear();
  failure_ = {};
  tail_ = head_ = members_ = 0;
}

void SlidingRange::update(Bound& bound, const Moment& moment) {
  if (!bound.value.update(moment)) return;
  const Value before = bound.test.constant();
  const Value after = bound.value.value();
  // The cursors only go forward. A text and a number cut C_TIME by different rules.
  const bool forward =
      before.is_text() == after.is_text() && holds(after, Relation::at_least, before) == true;
  if (!forward) restart();
  bound.test.set_constant(after);
}

bool SlidingRange::admit(std::vector<Bound>& bounds, Row row) {
  return std::ranges::all_of(bounds, [&](Bound& bound) { return bound.test.passes(row); });
}

void SlidingRange::add(Row row) {
  ++members_;
  if (offset_ == 0) {
    receiver_.enter(row);
  } else if (held_back_.push_back(row); held_back_.size() > offset_) {
    receiver_.enter(held_back_.front());
    held_back_.pop_front();
  }
  while (members_ > most_members_) drop_oldest();
}

void SlidingRange::drop_oldest() {
  const Row row = tail_rows_.at(tail_++);
  if (!filter_.passes(row)) return;
  if (members_-- > std::ssize(held_back_)) return receiver_.leave(row);
  held_back_.pop_front();
}

}  // namespace setsuna::sql
