#include "reorder.hpp"

#include "setsuna/base/duration.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

/// Most logs give whole seconds, and lines take a moment to reach us. So a record this little
/// behind a clock that has run on by itself keeps its own time.
constexpr Duration idle_tolerance{1500};

}  // namespace

void Reorder::add(TimedRecord record, Format::Wait arrival) {
  if (record.time + idle_tolerance < idle_clock_) clock_ = std::max(clock_, idle_clock_);
  if (record.time < clock_) {
    late_.add(
        fmt::format("line {} is late by {}, and is handled at the clock's present time; --reorder "
                    "sorts within {}",
                    record.line(), format_duration(clock_ - record.time), format_duration(span_)));
    record.time = clock_;
  }
  idle_clock_ = Instant::min();
  const Instant time = record.time;
  if (arrivals_.empty() || arrivals_.back().moment != arrival) arrivals_.push_back({arrival, time});
  arrivals_.back().newest = std::max(arrivals_.back().newest, time);
  newest_ = std::max(newest_.value_or(time), time);

  if (in_order_.empty() || in_order_.back().record.time <= time) {
    in_order_.push_back({std::move(record), count_++});
  } else {
    out_of_order_.push({std::move(record), count_++});
  }
  // At each record, so that the result does not depend on how the input was cut.
  release_until(*newest_ - span_);
}

void Reorder::release_until(Instant time) {
  while (!in_order_.empty() || !out_of_order_.empty()) {
    const bool from_heap = in_order_.empty() || (!out_of_order_.empty() &&
                                                 Later()(in_order_.front(), out_of_order_.top()));
    const TimedRecord& next = from_heap ? out_of_order_.top().record : in_order_.front().record;
    if (next.time > time) break;
    give(next);
    from_heap ? out_of_order_.pop() : in_order_.pop_front();
  }
  while (!arrivals_.empty() && arrivals_.front().newest <= time) arrivals_.pop_front();
}

void Reorder::release(Format::Wait due, BatchSink& sink) {
  while (!arrivals_.empty() && arrivals_.front().moment <= due)
    release_until(arrivals_.front().newest);
  end_batch();
  for (Batch& batch : std::exchange(batches_, {})) sink.accept(std::move(batch));
}

std::optional<Format::Wait> Reorder::oldest_arrival() const {
  return arrivals_.empty() ? std::nullopt : std::optional(arrivals_.front().moment);
}

void Reorder::run_on(Instant time) { idle_clock_ = time; }

void Reorder::give(const TimedRecord& record) {
  const Batch& batch = *record.batch;
  if (batch.columns != columns_ || builder_.is_full()) end_batch();
  columns_ = batch.columns;
  builder_.add_all(batch.view(), record.index);
  builder_.end_record(clock_ = record.time);
  if (!batch.originals.empty()) originals_.push_back(batch.originals[record.index]);
}

void Reorder::end_batch() {
  if (builder_.empty()) return;
  batches_.push_back(builder_.finish(columns_));
  batches_.back().originals = std::exchange(originals_, {});
}

void Reorder::summarize() const {
  if (late_.count() > 0) report(fmt::format("{} came late", count_of(late_.count(), "record")));
}

}  // namespace setsuna
