#include "buffer_alerts.hpp"

#include "setsuna/base/text.hpp"
#include "setsuna/window/loose_rows.hpp"

namespace setsuna {

BufferAlerts::BufferAlerts(state::Store& store)
    : notebook_(store, "buffer alerts"), firing_(notebook_.read()) {}

std::vector<Batch> BufferAlerts::review(const std::vector<NamedOutbox>& outboxes,
                                        int64_t free_bytes, Instant now) {
  std::set<std::string> keys;
  for (const NamedOutbox& named : outboxes) {
    const Outbox& outbox = *named.outbox;
    std::string key = outbox.name();
    while (!keys.insert(key).second) key += '_';
    const int64_t bytes = outbox.buffer()->bytes();
    const int64_t room = std::min(outbox.settings().limit, bytes + free_bytes);
    if (bytes > 0 && bytes >= room / 2 && !firing_.contains(key)) {
      notebook_.put(key, firing_[key] = {outbox.name()});
      tell(Event::State::firing, outbox.name(), bytes, room, now);
    } else if (bytes <= room / 4 && firing_.erase(key) > 0) {
      notebook_.erase(key);
      tell(Event::State::resolved, outbox.name(), bytes, room, now);
    }
  }
  std::erase_if(firing_, [&](const auto& entry) {
    if (keys.contains(entry.first)) return false;
    notebook_.erase(entry.first);
    tell(Event::State::resolved, entry.second.at(0), 0, 0, now);
    return true;
  });
  return events_.empty() ? std::vector<Batch>() : events_.take();
}

void BufferAlerts::tell(Event::State state, const std::string& output, int64_t bytes, int64_t room,
                        Instant now) {
  if (state == Event::State::firing)
    report(fmt::format("warning: {}: its buffer holds {}, and is full at {}", output,
                       format_size(bytes), format_size(room)));
  BatchBuilder builder;
  builder.add(output);
  for (const int64_t number : {bytes, room})
    builder.add({std::to_string(number), FieldType::number});
  builder.end_record(now);
  const Schema none("");
  const LooseRows record(
      none, builder.finish(std::make_shared<Columns>(Columns{"output", "bytes", "limit"})));
  events_.deliver(
      {.state = state, .record = record[0], .time = now, .rule = rule_name, .key = output});
}

}  // namespace setsuna
