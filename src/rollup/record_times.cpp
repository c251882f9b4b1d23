#include "record_times.hpp"

#include "setsuna/record/nested.hpp"

namespace setsuna {

std::span<const Instant> RecordTimes::of(const Batch& batch) {
  const BatchView records = batch.view();
  times_.resize(records.size());
  for (uint32_t index = 0; index < records.size(); ++index) {
    times_[index] = batch.event_times.empty()
                        ? records.time(index)
                        : std::chrono::floor<Duration>(batch.event_times[index]);
  }
  const size_t place = places_.get(
      batch.columns, [&](const Columns& columns) { return place_of(columns, column_); });
  if (place == batch.columns->size() && column_.find('.') == std::string::npos) return times_;

  reader_.enter(batch);
  for (uint32_t index = 0; index < records.size(); ++index) {
    const Field field = field_or_nested({batch.columns, records, index}, place, column_, scratch_);
    if (field.is_null() || field.text.empty() || field.text == "0") continue;
    times_[index] = reader_.read(field.text, times_[index]).value_or(unreadable);
  }
  return times_;
}

}  // namespace setsuna
