#include "setsuna/record/json.hpp"

#include <nlohmann/json.hpp>
#include <simdjson.h>

#include <algorithm>
#include <cmath>

#include "setsuna/base/appender.hpp"

namespace setsuna {
namespace {

/// U+0080 to U+009F, which JSON allows as they are, but a terminal may obey.
bool has_high_control(std::string_view text) {
  return std::ranges::adjacent_find(text, [](unsigned char a, unsigned char b) {
           return a == 0xC2 && b >= 0x80 && b <= 0x9F;
         }) != text.end();
}

/// Whether it is all ASCII that a JSON string holds as it is.
bool is_plain(std::string_view text) {
  constexpr uint64_t ones = 0x0101010101010101;
  uint64_t found = 0;
  const auto look_at = [&](uint64_t word) { found |= word | find_escaped(word); };
  uint64_t word = 0;
  for (size_t at = 0; text.size() >= sizeof word && at < text.size(); at += sizeof word) {
    std::memcpy(&word, &text[std::min(at, text.size() - sizeof word)], sizeof word);
    look_at(word);
  }
  for (size_t at = 0; text.size() < sizeof word && at < text.size(); ++at)
    look_at(ones * static_cast<uint8_t>(text[at]));
  return (found & highest_bits) == 0;
}

/// Appends what stands between the quotes of a JSON string.
void append_escaped(std::string& out, std::string_view text) {
  if (is_plain(text)) {
    out += text;
    return;
  }
  bool control = false;
  bool marks = false;
  bool wide = false;
  for (const unsigned char c : text) {
    control |= c < ' ';
    marks |= c == '"' || c == '\\';
    wide |= c > '~';
  }
  // Escaping all that is not ASCII is the library's only way to escape these.
  const bool obeyed = wide && has_high_control(text);
  if (control || obeyed || (wide && !simdjson::validate_utf8(text))) {
    const std::string json =
        nlohmann::json(text).dump(-1, ' ', obeyed, nlohmann::json::error_handler_t::replace);
    out.append(json, 1, json.size() - 2);
    return;
  }
  size_t copied = 0;
  for (size_t i = 0; marks && i < text.size(); ++i) {
    if (text[i] != '"' && text[i] != '\\') continue;
    out.append(text, copied, i - copied) += '\\';
    copied = i;
  }
  out.append(text.data() + copied, text.size() - copied);
}

}  // namespace

void append_json(std::string& out, std::string_view text) {
  out += '"';
  append_escaped(out, text);
  out += '"';
}

void append_json(std::string& out, Value value) {
  if (value.is_text()) {
    append_json(out, value.text());
  } else {
    out += value.is_number() && std::isfinite(value.real()) ? to_text(value) : "null";
  }
}

void append_json(std::string& out, Field field) {
  if (field.type == FieldType::text) return append_json(out, field.text);
  out += field.text;
}

void append_json_key(std::string& out, std::string_view name) {
  if (!out.ends_with('{')) out += ',';
  append_json(out, name);
  out += ':';
}

void JsonRecordWriter::append(std::string& out, const Record& record) {
  if (columns_ != record.columns) {
    columns_ = record.columns;
    keys_.clear();
    keys_size_ = 0;
    for (const std::string& name : *columns_) {
      append_json_key(keys_.emplace_back(), name);
      keys_size_ += keys_.back().size();
    }
  }
  const size_t start = out.size();
  if (const std::string_view text = record.batch.text(record.index); is_plain(text)) {
    Appender line(out, keys_size_ + text.size() + 2 * keys_.size());
    record.batch.for_each_field(record.index, [&](size_t column, Field field) {
      if (field.type == FieldType::absent) return;
      line += keys_[column];
      if (field.type == FieldType::text) line += '"';
      line += field.text;
      if (field.type == FieldType::text) line += '"';
    });
  } else {
    record.batch.for_each_field(record.index, [&](size_t column, Field field) {
      if (field.type != FieldType::absent) append_json(out += keys_[column], field);
    });
  }
  // Each key starts with a comma.
  if (out.size() == start) out += ',';
  out[start] = '{';
  out += '}';
}

}  // namespace setsuna
