#include "event_records.hpp"

namespace setsuna {

void EventRecords::deliver(const Event& event) {
  if (builder_.is_full()) end_batch();
  for (const std::string_view text :
       {event.rule, name_of(event.state), times_.write(event.time), event.stream})
    builder_.add(text);
  builder_.add(event.key ? Field{*event.key} : null_field);
  builder_.add({std::to_string(event.suppressed), FieldType::number});
  records_.append(text_.erase(), event.record.record());
  builder_.add({text_, FieldType::nested});
  builder_.add({text_.assign("[").append(event.rows).append("]"), FieldType::nested});
  builder_.end_record(event.time);
}

std::vector<Batch> EventRecords::take() {
  end_batch();
  return std::exchange(batches_, {});
}

void EventRecords::end_batch() {
  static const auto columns = std::make_shared<const Columns>(
      Columns{"rule", "state", "time", "stream", "key", "suppressed", "record", "rows"});
  batches_.emplace_back(builder_.finish(columns)).tag = tag_;
}

}  // namespace setsuna
