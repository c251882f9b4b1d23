#include "messages.hpp"

#include <absl/cleanup/cleanup.h>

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

/// Takes the first value off some bytes. Throws Error.
Reader take_value(std::string_view& bytes) {
  const auto size = msgpack::Framer().measure(bytes);
  if (!size) throw Error("its entries are cut short");
  return Reader(std::exchange(bytes, bytes.substr(*size)).data());
}

}  // namespace

std::optional<std::string_view> ForwardMessages::read(std::string_view bytes, Instant now) {
  Reader message(bytes.data());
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

  now_ = now;
  rejected_.clear();
  select_tag(tag.text());
  if (second.type == Type::text) {
    read_packed(options.is_gzip ? std::string_view(gunzip(second.text())) : second.text(),
                tag.text(), options);
  } else if (is_new(tag.text(), options)) {
    is_single ? read_record(message)
              : read_entries({content.place(), bytes.data() + bytes.size()}, second.number);
  }
  for (const auto& [text, cause] : rejected_) intake_.reject(current_->first, peer_, text, cause);
  return options.chunk;
}

/// A few entries are checked first, and then join the batch of earlier ones. Many start a batch of
/// their own, which can be dropped, and so need only one pass.
void ForwardMessages::read_packed(std::string_view entries, std::string_view tag,
                                  const Options& options) {
  constexpr size_t few_bytes = 4096;
  if (!entries.empty() && is_digit(entries[0])) throw Error("its time is a string");
  if (entries.size() <= few_bytes) {
    for (std::string_view rest = entries; !rest.empty();) take_value(rest);
    if (is_new(tag, options)) read_entries(entries, UINT64_MAX);
    return;
  }
  gather(*current_);
  absl::Cleanup drop = [&] {
    current_->second.take();
    rejected_.clear();
  };
  read_entries(entries, UINT64_MAX);
  if (is_new(tag, options)) std::move(drop).Cancel();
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

/// So many, or until the bytes end.
void ForwardMessages::read_entries(std::string_view bytes, uint64_t count) {
  for (; count > 0 && !bytes.empty(); --count) {
    const size_t size = read_usual_entry(bytes);
    size > 0 ? bytes.remove_prefix(size) : read_entry(take_value(bytes));
  }
}

/// A shortcut for an entry with a time as Fluentd or Fluent Bit writes it, and the last one's keys.
/// Returns its size, or 0 for any other.
size_t ForwardMessages::read_usual_entry(std::string_view bytes) {
  constexpr size_t longest_start = 16;
  if (bytes.size() < longest_start || bytes[0] != '\x92') return 0;
  const bool has_metadata = bytes[1] == '\x92';
  const char* const time_start = &bytes[has_metadata ? 2 : 1];
  const bool is_exact = time_start[0] == '\xD7' && time_start[1] == 0;
  if (!is_exact && time_start[0] != '\xCE') return 0;
  const EventTime time = is_exact
                             ? msgpack::load_event_time(time_start + 2)
                             : EventTime(std::chrono::seconds(Reader(time_start).next().number));
  const size_t time_end = (has_metadata ? 2 : 1) + (is_exact ? 10 : 5);
  if (time == EventTime() || (has_metadata && bytes[time_end] != '\x80')) return 0;

  const size_t start = time_end + (has_metadata ? 1 : 0);
  const size_t size = read_msgpack_row(bytes.substr(start), current_->second);
  if (size == 0) return 0;
  current_->second.end_row(time);
  return start + size;
}

void ForwardMessages::read_entry(Reader reader) {
  Reader inside = reader;
  if (const Item entry = inside.next(); entry.type == Type::array && entry.number >= 2)
    return read_record(inside);
  rejected_.emplace_back(describe_msgpack(reader), "an entry is not [time, record]");
}

/// With its time before it.
void ForwardMessages::read_record(Reader reader) {
  Collector& records = current_->second;
  Reader start = reader;
  try {
    const EventTime time = read_time(reader, now_);
    read_msgpack_members(reader, records);
    if (!records.end_object(time)) intake_.counters().skipped.add();
  } catch (const Error& error) {
    records.drop_record();
    start.skip();
    rejected_.emplace_back(describe_msgpack(start), error.what());
  }
}

void ForwardMessages::select_tag(std::string_view tag) {
  if (current_ == nullptr || current_->first != tag) {
    current_ = &*by_tag_.try_emplace(absl::string_view(tag.data(), tag.size()), max_columns).first;
  }
  if (current_->second.empty()) touched_.push_back(current_);
  current_->second.set_time(now_);
}

bool ForwardMessages::is_new(std::string_view tag, const Options& options) {
  if (!options.chunk) return true;
  const SeenChunks::Id id = SeenChunks::id_of(tag, *options.chunk);
  std::optional<state::Edit> edit = chunks_.add(id);
  (edit ? new_ids_ : old_ids_).push_back(id);
  if (edit && intake_.is_durable()) delivery_.edits.push_back(std::move(*edit));
  return edit.has_value();
}

bool ForwardMessages::hand_over(bool is_awaited) {
  for (ByTag::value_type* tagged : touched_) gather(*tagged);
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

void ForwardMessages::gather(ByTag::value_type& tagged) {
  for (Batch& batch : tagged.second.take())
    delivery_.batches.emplace_back(std::move(batch)).tag = tagged.first;
}

void ForwardMessages::deliver(bool is_awaited) {
  delivery_.is_awaited = is_awaited;
  if (!intake_.deliver(std::exchange(delivery_, {}))) sink_failed_ = true;
}

}  // namespace setsuna
