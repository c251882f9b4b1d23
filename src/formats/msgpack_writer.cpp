#include "setsuna/formats/msgpack_writer.hpp"

#include <endian.h>
#include <simdjson.h>

#include <bit>
#include <charconv>

#include "setsuna/base/text.hpp"

namespace setsuna::msgpack {
namespace {

namespace ondemand = simdjson::ondemand;

/// A first byte, and the last `width` bytes of a number.
void append_head(std::string& out, unsigned code, uint64_t number, size_t width) {
  const auto bytes = std::bit_cast<std::array<char, sizeof number>>(htobe64(number));
  (out += static_cast<char>(code)).append(bytes.end() - width, width);
}

/// `small` is the code for a count below `few`. The code after `wide` has twice the width.
void append_count(std::string& out, size_t count, unsigned small, size_t few, unsigned wide) {
  if (count < few) {
    out += static_cast<char>(small | count);
  } else {
    count <= UINT16_MAX ? append_head(out, wide, count, 2) : append_head(out, wide + 1, count, 4);
  }
}

template <typename Number>
bool read_whole(std::string_view text, Number& number) {
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), number);
  return problem == std::errc() && end == text.end();
}

void append_number(std::string& out, std::string_view digits) {
  if (int64_t integer = 0; read_whole(digits, integer)) return append_integer(out, integer);
  if (uint64_t large = 0; read_whole(digits, large)) return append_head(out, 0xCF, large, 8);
  if (double real = 0; read_whole(digits, real))
    return append_head(out, 0xCB, std::bit_cast<uint64_t>(real), 8);
  append_text(out, digits);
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
  out += token == "null" ? '\xC0' : token == "true" ? '\xC3' : '\xC2';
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

void append_text(std::string& out, std::string_view text) {
  append_count(out, text.size(), 0xA0, 32, 0xDA);
  out += text;
}

void append_integer(std::string& out, int64_t number) {
  const auto bits = static_cast<uint64_t>(number);
  if (number >= -32 && number <= INT8_MAX) {
    out += static_cast<char>(number);
  } else if (number < 0) {
    number >= INT32_MIN ? append_head(out, 0xD2, bits, 4) : append_head(out, 0xD3, bits, 8);
  } else if (number <= UINT16_MAX) {
    append_head(out, 0xCD, bits, 2);
  } else {
    number <= UINT32_MAX ? append_head(out, 0xCE, bits, 4) : append_head(out, 0xCF, bits, 8);
  }
}

void append_time(std::string& out, EventTime time) {
  const auto nanoseconds = static_cast<uint64_t>(time.time_since_epoch().count());
  append_head(out += '\xD7', 0,
              (nanoseconds / std::nano::den) << 32U | nanoseconds % std::nano::den, 8);
}

void start_array(std::string& out, size_t members) { append_count(out, members, 0x90, 16, 0xDC); }
void start_map(std::string& out, size_t pairs) { append_count(out, pairs, 0x80, 16, 0xDE); }
void start_binary(std::string& out, size_t bytes) { append_count(out, bytes, 0, 0, 0xC5); }

void append_record(std::string& out, const Record& record) {
  const Columns& names = *record.columns;
  size_t present = 0;
  for (size_t column = 0; column < names.size(); ++column)
    present += record.field(column).type == FieldType::absent ? 0 : 1;
  start_map(out, present);
  for (size_t column = 0; column < names.size(); ++column) {
    const auto [text, type] = record.field(column);
    if (type != FieldType::absent) append_text(out, names[column]);
    switch (type) {
      case FieldType::text: append_text(out, text); break;
      case FieldType::number: append_number(out, text); break;
      case FieldType::boolean: out += text == "true" ? '\xC3' : '\xC2'; break;
      case FieldType::null: out += '\xC0'; break;
      case FieldType::nested: append_nested(out, text); break;
      case FieldType::absent: break;
    }
  }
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
