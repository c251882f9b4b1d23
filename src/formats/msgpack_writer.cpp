#include "setsuna/formats/msgpack_writer.hpp"

#include <endian.h>
#include <simdjson.h>

#include <bit>
#include <charconv>

#include "setsuna/base/appender.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/formats/msgpack.hpp"

namespace setsuna::msgpack {
namespace {

namespace ondemand = simdjson::ondemand;

// `Out` is a string, or an Appender that has room.

/// A first byte, and the last `width` bytes of a number.
template <size_t width, typename Out>
void append_head(Out& out, unsigned code, uint64_t number) {
  const auto bytes = std::bit_cast<std::array<char, sizeof number>>(htobe64(number));
  out += static_cast<char>(code);
  out += std::string_view(bytes.end() - width, width);
}

/// `small` is the code for a count below `few`. The code after `wide` has twice the width.
template <typename Out>
void append_count(Out& out, size_t count, unsigned small, size_t few, unsigned wide) {
  if (count < few) {
    out += static_cast<char>(small | count);
  } else {
    count <= UINT16_MAX ? append_head<2>(out, wide, count) : append_head<4>(out, wide + 1, count);
  }
}

template <typename Out>
void put_text(Out& out, std::string_view text) {
  append_count(out, text.size(), 0xA0, 32, 0xDA);
  out += text;
}

template <typename Out>
void put_integer(Out& out, int64_t number) {
  const auto bits = static_cast<uint64_t>(number);
  if (number >= -32 && number <= INT8_MAX) {
    out += static_cast<char>(number);
  } else if (number < 0) {
    number >= INT32_MIN ? append_head<4>(out, 0xD2, bits) : append_head<8>(out, 0xD3, bits);
  } else if (number <= UINT16_MAX) {
    append_head<2>(out, 0xCD, bits);
  } else {
    number <= UINT32_MAX ? append_head<4>(out, 0xCE, bits) : append_head<8>(out, 0xCF, bits);
  }
}

template <typename Number>
bool read_whole(std::string_view text, Number& number) {
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), number);
  return problem == std::errc() && end == text.end();
}

template <typename Out>
void append_number(Out& out, std::string_view digits) {
  if (int64_t integer = 0; read_whole(digits, integer)) return put_integer(out, integer);
  if (uint64_t large = 0; read_whole(digits, large)) return append_head<8>(out, 0xCF, large);
  if (double real = 0; read_whole(digits, real))
    return append_head<8>(out, 0xCB, std::bit_cast<uint64_t>(real));
  put_text(out, digits);
}

template <typename Out>
void append_scalar(Out& out, Field field) {
  switch (field.type) {
    case FieldType::text: return put_text(out, field.text);
    case FieldType::number: return append_number(out, field.text);
    case FieldType::boolean: out += field.text == "true" ? '\xC3' : '\xC2'; return;
    default: out += '\xC0';
  }
}

void append_value(std::string& out, ondemand::value value, size_t depth) {
  check_nesting(depth);
  switch (value.type()) {
    case ondemand::json_type::array: {
      ondemand::array array = value.get_array();
      start_array(out, array.count_elements());
      for (const ondemand::value member : array) append_value(out, member, depth + 1);
      return;
    }
    case ondemand::json_type::object: {
      ondemand::object object = value.get_object();
      start_map(out, object.count_fields());
      for (ondemand::field member : object) {
        append_text(out, member.unescaped_key());
        append_value(out, member.value(), depth + 1);
      }
      return;
    }
    case ondemand::json_type::string: return append_text(out, value.get_string());
    default: break;
  }
  const std::string_view token = trim(value.raw_json_token());
  if (is_json_number(token)) return append_number(out, token);
  if (!is_one_of(token, {"null", "true", "false"}))
    throw Error("it is not JSON: {}", excerpt(token));
  append_scalar(out, {token, token == "null" ? FieldType::null : FieldType::boolean});
}

std::string pack_json(std::string_view json, size_t depth) {
  thread_local ondemand::parser parser;
  const simdjson::padded_string padded(json);
  std::string packed;
  try {
    ondemand::document document = parser.iterate(padded);
    append_value(packed, document.get_value(), depth);
  } catch (const simdjson::simdjson_error& error) {
    throw Error("it is not JSON: {}", error.what());
  }
  return packed;
}

}  // namespace

void append_text(std::string& out, std::string_view text) { put_text(out, text); }
void append_integer(std::string& out, int64_t number) { put_integer(out, number); }

void start_array(std::string& out, size_t members) { append_count(out, members, 0x90, 16, 0xDC); }
void start_map(std::string& out, size_t pairs) { append_count(out, pairs, 0x80, 16, 0xDE); }
void start_binary(std::string& out, size_t bytes) { append_count(out, bytes, 0, 0, 0xC5); }

void EntryWriter::append(std::string& out, EventTime time, const Record& record) {
  if (columns_ != record.columns) {
    columns_ = record.columns;
    keys_.clear();
    keys_size_ = 0;
    for (const std::string& name : *columns_) {
      append_text(keys_.emplace_back(), name);
      keys_size_ += keys_.back().size();
    }
  }
  size_t present = 0;
  bool is_flat = true;
  record.batch.for_each_field(record.index, [&](size_t /*column*/, Field field) {
    present += field.type == FieldType::absent ? 0 : 1;
    is_flat = is_flat && field.type != FieldType::nested;
  });
  if (!is_flat) return write(out, time, record, present);
  Appender entry(
      out, keys_size_ + record.batch.text(record.index).size() + (present + 3) * longest_head);
  write(entry, time, record, present);
}

template <typename Out>
void EntryWriter::write(Out& out, EventTime time, const Record& record, size_t present) const {
  const auto nanoseconds = static_cast<uint64_t>(time.time_since_epoch().count());
  out += std::string_view("\x92\xD7");
  append_head<8>(out, 0, (nanoseconds / std::nano::den) << 32U | nanoseconds % std::nano::den);
  append_count(out, present, 0x80, 16, 0xDE);
  record.batch.for_each_field(record.index, [&](size_t column, Field field) {
    if (field.type == FieldType::absent) return;
    out += keys_[column];
    if constexpr (std::is_same_v<Out, std::string>) {
      if (field.type == FieldType::nested) return append_nested(out, field.text);
    }
    append_scalar(out, field);
  });
}

void append_nested(std::string& out, std::string_view json) {
  // A record and its entry lie around it.
  constexpr size_t depth = 3;
  try {
    out += pack_json(json, depth);
  } catch (const Error&) {
    append_text(out, json);
  }
}

std::string from_json(std::string_view json) { return pack_json(json, 0); }

}  // namespace setsuna::msgpack
