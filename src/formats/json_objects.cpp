#include <simdjson.h>

#include "json_object.hpp"
#include "json_parser.hpp"
#include "object_counter.hpp"
#include "setsuna/base/byte_order_mark.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/formats/objects.hpp"
#include "setsuna/record/json.hpp"

namespace setsuna {
namespace {

namespace json = simdjson::ondemand;
using Type = json::json_type;

constexpr size_t usual_size = 1UL << 20;

Field read_scalar(json::value& value, Type type) {
  if (type == Type::string) return {value.get_string()};
  const std::string_view token = trim(value.raw_json_token());
  if (const auto field = read_json_token(token)) return *field;
  throw Error("{} is not a JSON value", excerpt(token));
}

/// The library checks only what is read, so a nested value is read through.
void append_value(std::string& out, json::value value, size_t depth) {
  const Type type = value.type();
  if (type != Type::object && type != Type::array)
    return append_json(out, read_scalar(value, type));
  check_nesting(depth + 1);
  if (type == Type::object) {
    out += '{';
    for (json::field member : value.get_object()) {
      append_json_key(out, member.unescaped_key());
      append_value(out, member.value(), depth + 1);
    }
    out += '}';
    return;
  }
  out += '[';
  for (json::value member : value.get_array()) {
    if (!out.ends_with('[')) out += ',';
    append_value(out, member, depth + 1);
  }
  out += ']';
}

template <typename Source>
void read_members(Source& source, size_t depth, Collector& records) {
  if (Type(source.type()) != Type::object) throw Error("it is not an object");
  for (json::field member : source.get_object()) {
    const std::string_view name = member.unescaped_key();
    json::value& value = member.value();
    if (const Type type = value.type(); type != Type::object && type != Type::array) {
      records.add(name, read_scalar(value, type));
    } else {
      std::string& text = records.scratch();
      append_value(text, value, depth);
      records.add(name, {text, FieldType::nested});
    }
  }
}

void read_documents(std::string& body, ObjectCounter& counter, Collector& records) {
  body.reserve(body.size() + simdjson::SIMDJSON_PADDING);
  const size_t start = byte_order_mark_in(body);
  json::document_stream documents = json_parser_for(body.size())
                                        .iterate_many(body.data() + start, body.size() - start,
                                                      std::max(body.size(), usual_size));
  for (json::document_reference document : documents) {
    if (Type(document.type()) != Type::array) {
      read_members(document, 1, records);
      counter.end_record(records);
      continue;
    }
    for (json::value member : document.get_array()) {
      read_members(member, 2, records);
      counter.end_record(records);
    }
  }
  if (documents.truncated_bytes() > 0) throw Error("it is cut short, or its brackets do not match");
}

}  // namespace

// Its buffers are worth keeping from one text to the next, unless that one is huge.
json::parser& json_parser_for(size_t size) {
  thread_local json::parser parser;
  if (parser.capacity() > usual_size && size <= usual_size) parser = json::parser();
  return parser;
}

size_t read_json_objects(std::string& body, size_t skip, Collector& records) {
  ObjectCounter counter{skip};
  const auto failure = [&](const std::exception& error) {
    return Error("JSON record {}: {}", counter.count + 1, error.what());
  };
  try {
    read_documents(body, counter, records);
  } catch (const simdjson::simdjson_error& error) {
    throw failure(error);
  } catch (const Error& error) {
    throw failure(error);
  }
  return counter.count;
}

void read_json_object(std::string_view text, size_t readable_after, Collector& records) {
  if (readable_after < simdjson::SIMDJSON_PADDING) {
    std::string& copy = records.scratch();
    text = {copy.assign(text).append(simdjson::SIMDJSON_PADDING, ' ').data(), text.size()};
  }
  try {
    json::document document =
        json_parser_for(text.size())
            .iterate(text.data(), text.size(), text.size() + simdjson::SIMDJSON_PADDING);
    read_members(document, 1, records);
    if (document.current_location().error() != simdjson::OUT_OF_BOUNDS)
      throw Error("something follows the object");
  } catch (const simdjson::simdjson_error& error) {
    throw Error("it is not JSON: {}", error.what());
  }
}

}  // namespace setsuna
