#include "object_counter.hpp"
#include "setsuna/formats/msgpack.hpp"
#include "setsuna/formats/objects.hpp"
#include "setsuna/record/json.hpp"

namespace setsuna {
namespace {

using msgpack::Item;
using msgpack::Reader;
using msgpack::Type;

std::string_view key_text(const Item& key, std::string& scratch) {
  if (!key.is_scalar()) throw Error("a key is not a text or a number");
  return key.field(scratch).text;
}

/// If it `forgives`, what JSON cannot hold becomes null.
void append_as_json(std::string& out, const Item& item, Reader& reader, bool forgives = false) {
  std::string scratch;
  if (const auto time = item.event_time()) {
    const int64_t nanoseconds = time->time_since_epoch().count();
    out += fmt::format("{}.{:09}", nanoseconds / std::nano::den, nanoseconds % std::nano::den);
    return;
  }
  if (item.type == Type::extension && !forgives) throw Error("it has a value of an extension type");
  if (item.type < Type::array) return append_json(out, item.field(scratch));
  out += item.type == Type::map ? '{' : '[';
  for (uint64_t i = 0; i < item.number; ++i) {
    if (item.type == Type::map) {
      const Item key = Reader(reader.skip().data()).next();
      append_json_key(out, forgives ? key.field(scratch).text : key_text(key, scratch));
    } else if (i > 0) {
      out += ',';
    }
    append_as_json(out, reader.next(), reader, forgives);
  }
  out += item.type == Type::map ? '}' : ']';
}

void read_members(const Item& map, Reader& reader, Collector& records) {
  if (map.type != Type::map) throw Error("it is not a map");
  for (uint64_t i = 0; i < map.number; ++i) {
    const Item key = reader.next();
    const std::string_view name =
        key.type == Type::text ? key.text() : key_text(key, records.scratch());
    const Item value = reader.next();
    if (value.type == Type::text) {
      records.add(name, {value.text()});
      continue;
    }
    std::string& text = records.scratch();
    if (!value.is_scalar()) append_as_json(text, value, reader);
    const FieldType type = value.type == Type::extension ? FieldType::number : FieldType::nested;
    records.add(name, value.is_scalar() ? value.field(text) : Field{text, type});
  }
}

void read_record(const Item& map, Reader& reader, ObjectCounter& counter, Collector& records) {
  read_members(map, reader, records);
  counter.end_record(records);
}

}  // namespace

void read_msgpack_members(Reader& reader, Collector& records) {
  read_members(reader.next(), reader, records);
}

size_t read_msgpack_row(std::string_view bytes, Collector& records) {
  if (!records.columns() || bytes.size() < 2 * msgpack::longest_head) return 0;
  // After each item there must be room for the head of the next, so the last map is left over.
  const char* const last = bytes.data() + bytes.size() - msgpack::longest_head;
  const Columns& columns = *records.columns();
  Reader reader(bytes.data());
  if (const Item map = reader.next();
      map.type != Type::map || map.number != columns.size() || !reader.is_before(last))
    return 0;

  BatchBuilder& builder = records.start_row(records.columns());
  for (const std::string& name : columns) {
    const Item key = reader.next();
    if (key.type != Type::text || !reader.is_before(last) || !is_same_text(key.text(), name)) break;
    const Item value = reader.next();
    if (!value.is_scalar() || !reader.is_before(last)) break;
    if (value.type == Type::text) {
      builder.add(value.text());
    } else if (value.type == Type::natural) {
      builder.add_number(value.number);
    } else {
      std::string scratch;
      builder.add(value.field(scratch));
    }
  }
  if (builder.open_fields() == columns.size())
    return static_cast<size_t>(reader.place() - bytes.data());
  builder.drop_record();
  return 0;
}

std::string describe_msgpack(Reader& reader) {
  Reader value(reader.skip().data());
  std::string json;
  append_as_json(json, value.next(), value, true);
  return json;
}

size_t read_msgpack_objects(std::string_view body, size_t skip, Collector& records) {
  ObjectCounter counter{skip};
  try {
    for (msgpack::Framer framer; !body.empty();) {
      const auto size = framer.measure(body);
      if (!size) throw Error("it is cut short");
      Reader reader(body.data());
      const Item top = reader.next();
      if (top.type != Type::array) read_record(top, reader, counter, records);
      for (uint64_t i = 0; top.type == Type::array && i < top.number; ++i)
        read_record(reader.next(), reader, counter, records);
      body.remove_prefix(*size);
    }
  } catch (Error& error) {
    error.reword(fmt::format("MessagePack record {}: {}", counter.count + 1, error.what()));
    throw;
  }
  return counter.count;
}

}  // namespace setsuna
