#include <simdjson.h>

#include "setsuna/base/text.hpp"
#include "setsuna/formats/objects.hpp"
#include "setsuna/record/json.hpp"

namespace setsuna {
namespace {

namespace json = simdjson::ondemand;
using Type = json::json_type;

/// The library would refuse a number that it cannot hold, and we keep every digit.
bool is_json_number(std::string_view text) {
  const auto skip = [&](std::string_view marks) {
    const bool found = !text.empty() && marks.find(text.front()) != std::string_view::npos;
    if (found) text.remove_prefix(1);
    return found;
  };
  const auto digits = [&] {
    const size_t before = text.size();
    while (!text.empty() && is_digit(text.front())) text.remove_prefix(1);
    return text.size() < before;
  };
  skip("-");
  if (!skip("0") && !digits()) return false;
  if (skip(".") && !digits()) return false;
  if (skip("eE") && (skip("+-"), !digits())) return false;
  return text.empty();
}

Field read_scalar(json::value& value, Type type) {
  if (type == Type::string) return {value.get_string()};
  const std::string_view token = trim(value.raw_json_token());
  if (token == "null") return null_field;
  if (token == "true" || token == "false") return {token, FieldType::boolean};
  if (!is_json_number(token)) throw Error("{} is not a JSON value", excerpt(token));
  return {token, FieldType::number};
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
void read_record(Source& source, size_t depth, ObjectCollector& records) {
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
  records.end_record();
}

void read_documents(std::string& body, ObjectCollector& records) {
  constexpr size_t largest_kept = 1UL << 20;
  thread_local json::parser kept;
  json::parser one_off;
  json::parser& parser = body.size() <= largest_kept ? kept : one_off;

  body.reserve(body.size() + simdjson::SIMDJSON_PADDING);
  const size_t start = body.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  json::document_stream documents = parser.iterate_many(body.data() + start, body.size() - start,
                                                        std::max(body.size(), largest_kept));
  for (json::document_reference document : documents) {
    if (Type(document.type()) != Type::array) {
      read_record(document, 1, records);
      continue;
    }
    for (json::value member : document.get_array()) read_record(member, 2, records);
  }
  if (documents.truncated_bytes() > 0) throw Error("it is cut short, or its brackets do not match");
}

}  // namespace

void read_json_objects(std::string& body, ObjectCollector& records) {
  const auto failure = [&](const std::exception& error) {
    return Error("JSON record {}: {}", records.count() + 1, error.what());
  };
  try {
    read_documents(body, records);
  } catch (const simdjson::simdjson_error& error) {
    throw failure(error);
  } catch (const Error& error) {
    throw failure(error);
  }
}

}  // namespace setsuna
