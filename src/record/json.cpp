#include "setsuna/record/json.hpp"

#include <cmath>

#include "setsuna/base/appender.hpp"

namespace setsuna {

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
  if (const std::string_view text = record.batch.text(record.index); is_plain_ascii(text)) {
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
