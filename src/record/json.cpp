#include "setsuna/record/json.hpp"

#include <nlohmann/json.hpp>
#include <simdjson.h>

#include <algorithm>
#include <cmath>

namespace setsuna {
namespace {

/// Appends what stands between the quotes of a JSON string.
void append_escaped(std::string& out, std::string_view text) {
  bool control = false;
  bool marks = false;
  bool wide = false;
  for (const unsigned char c : text) {
    control |= c < ' ';
    marks |= c == '"' || c == '\\';
    wide |= c > '~';
  }
  if (control || (wide && !simdjson::validate_utf8(text))) {
    const std::string json =
        nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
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

void append_json_key(std::string& out, std::string_view name) {
  if (!out.ends_with('{')) out += ',';
  append_json(out, name);
  out += ':';
}

void JsonRecordWriter::append(std::string& out, const Record& record) {
  if (columns_ != record.columns) {
    columns_ = record.columns;
    keys_.clear();
    for (const std::string& name : *columns_)
      append_json_key(keys_.emplace_back(keys_.empty() ? "{" : ""), name);
  }
  for (size_t column = 0; column < keys_.size(); ++column) {
    out += keys_[column];
    append_json(out, record.text(column));
  }
  out += '}';
}

}  // namespace setsuna
