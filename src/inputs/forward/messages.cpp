#include "messages.hpp"

#include <cmath>

#include "setsuna/base/gzip.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/formats/objects.hpp"

namespace setsuna {
namespace {

using msgpack::Item;
using msgpack::Reader;
using msgpack::Type;

/// A connection keeps buffers for so many.
constexpr size_t most_kept_tags = 2048;

/// Seconds, an EventTime, or Fluent Bit's `[time, metadata]`. 0 and nil are now.
EventTime read_time(Reader& reader, Instant now) {
  Item time = reader.next();
  if (time.type == Type::array && time.number > 0) {
    const uint64_t others = time.number - 1;
    time = reader.next();
    for (uint64_t i = 0; i < others + time.members(); ++i) reader.skip();
  }
  if (const auto exact = time.event_time()) return *exact;
  if (time.type == Type::nil) return now;
  std::string scratch;
  const bool is_number = time.type >= Type::natural && time.type <= Type::real;
  const Value seconds = is_number ? time.field(scratch).value() : Value();
  const auto given = seconds.is_null() ? std::nullopt : event_time(seconds.real());
  if (!given) throw Error("its time is not epoch seconds or an EventTime");
  return *given == EventTime() ? now : *given;
}

/// How many entries lie end to end. Throws Error.
uint64_t count_entries(std::string_view packed) {
  uint64_t count = 0;
  for (msgpack::Framer framer; !packed.empty(); ++count) {
    const auto size = framer.measure(packed);
    if (!size) throw Error("its entries are cut short");
    packed.remove_prefix(*size);
  }
  return count;
}

}  // namespace

std::optional<std::string_view> ForwardMessages::read(Reader message, Instant now) {
  const Item array = message.next();
  if (array.type == Type::nil) return std::nullopt;
  const Item tag = array.type == Type::array && array.number >= 2 ? message.next() : array;
  if (array.type != Type::array || tag.type != Type::text)
    throw Error("it is not Forward: [tag, time, record] or [tag, entries]");
  check_tag(tag.text());

  Reader content = message;
  const Item second = content.next();
  // Fluent Bit's time is an array too, but has no array first.
  const bool is_list = second.type == Type::array && (second.number == 0 || array.number == 2 ||
                                                      Reader(content).next().type == Type::array);
  const bool is_single = !is_list && second.type != Type::text;
  const uint64_t used = is_single ? 3 : 2;
  if (array.number < used) throw Error("it has a time and no record");
  Options options;
  if (array.number > used) {
    Reader rest = message;
    for (uint64_t i = 1; i < used; ++i) rest.skip();
    options = read_options(rest);
  }
  if (!options.has_logs) {
    intake_.refuse(1, peer_, "it holds metrics or traces, and only logs are taken");
    return options.chunk;
  }

  const bool is_packed = second.type == Type::text;
  const std::string unpacked = is_packed && options.is_gzip ? gunzip(second.text()) : "";
  const std::string_view packed = !is_packed ? "" : options.is_gzip ? unpacked : second.text();
  if (!packed.empty() && is_digit(packed[0])) throw Error("its time is a string");
  const uint64_t count = is_list ? second.number : count_entries(packed);
  if (options.chunk && !is_new(tag.text(), *options.chunk)) return options.chunk;

  now_ = now;
  select_tag(tag.text());
  is_single ? read_entry(message, 2)
            : read_entries(is_list ? content : Reader(packed.data()), count);
  return options.chunk;
}

ForwardMessages::Options ForwardMessages::read_options(Reader reader) {
  Options options;
  const Item map = reader.next();
  for (uint64_t i = 0; map.type == Type::map && i < map.number; ++i) {
    const Item key = Reader(reader.skip().data()).next();
    const Item value = Reader(reader.skip().data()).next();
    const std::string_view name = key.type == Type::text ? key.text() : "";
    if (name == "fluent_signal") options.has_logs = value.number == 0;
    if (value.type != Type::text) continue;
    if (name == "chunk") options.chunk = value.text();
    if (name != "compressed" || value.text() == "text") continue;
    if (value.text() != "gzip")
      throw Error("it is compressed by {}; use gzip", excerpt(value.text()));
    options.is_gzip = true;
  }
  return options;
}

void ForwardMessages::read_entries(Reader reader, uint64_t count) {
  for (; count > 0; --count) {
    const Reader start = reader;
    const Item entry = reader.next();
    if (entry.type == Type::array && entry.number >= 2) {
      read_entry(reader, entry.number);
    } else {
      reader = start;
      intake_.reject(current_->first, peer_, describe_msgpack(reader),
                     "an entry is not [time, record]");
    }
    // A large chunk is on its way while the rest is read, unless it is to be saved with its id.
    if (current_->second.has_ended_batch() && delivery_.edits.empty()) {
      gather(current_->first, current_->second);
      deliver(false);
    }
  }
}

void ForwardMessages::read_entry(Reader& reader, uint64_t members) {
  Collector& records = current_->second;
  const Reader start = reader;
  try {
    const EventTime time = read_time(reader, now_);
    read_msgpack_members(reader, records);
    if (!records.end_object(time)) intake_.counters().skipped.add();
  } catch (const Error& error) {
    records.drop_record();
    reader = start;
    reader.skip();
    intake_.reject(current_->first, peer_, describe_msgpack(reader), error.what());
  }
  for (; members > 2; --members) reader.skip();
}

void ForwardMessages::select_tag(std::string_view tag) {
  if (current_ == nullptr || current_->first != tag) {
    current_ = &*by_tag_.try_emplace(absl::string_view(tag.data(), tag.size()), max_columns).first;
  }
  if (current_->second.empty()) touched_.push_back(current_);
  current_->second.set_time(now_);
}

bool ForwardMessages::is_new(std::string_view tag, std::string_view chunk) {
  const SeenChunks::Id id = SeenChunks::id_of(tag, chunk);
  std::optional<state::Edit> edit = chunks_.add(id);
  (edit ? new_ids_ : old_ids_).push_back(id);
  if (edit && intake_.is_durable()) delivery_.edits.push_back(std::move(*edit));
  return edit.has_value();
}

bool ForwardMessages::hand_over(bool is_awaited) {
  for (ByTag::value_type* tagged : touched_) gather(tagged->first, tagged->second);
  touched_.clear();
  if (by_tag_.size() > most_kept_tags) {
    by_tag_.clear();
    current_ = nullptr;
  }
  deliver(is_awaited);
  chunks_.arrived(std::exchange(new_ids_, {}));
  // Another connection may have brought them, and be waiting for room.
  if (!old_ids_.empty()) {
    chunks_.wait_for(std::exchange(old_ids_, {}));
    deliver(true);
  }
  return !sink_failed_;
}

void ForwardMessages::gather(const std::string& tag, Collector& records) {
  for (Batch& batch : records.take()) delivery_.batches.emplace_back(std::move(batch)).tag = tag;
}

void ForwardMessages::deliver(bool is_awaited) {
  delivery_.is_awaited = is_awaited;
  if (!intake_.deliver(std::exchange(delivery_, {}))) sink_failed_ = true;
}

}  // namespace setsuna
