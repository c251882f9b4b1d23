#include "setsuna/record/json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace setsuna {

void append_json(std::string& out, std::string_view text) {
  const auto plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, plain)) {
    out += '"';
    out += text;
    out += '"';
  } else {
    out += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
}

void append_json(std::string& out, Value value) {
  if (value.is_text()) {
    append_json(out, value.text());
  } else {
    out += value.is_number() && std::isfinite(value.real()) ? to_text(value) : "null";
  }
}

void append_json(std::string& out, const Record& record) {
  out += '{';
  for (size_t column = 0; column < record.columns.size(); ++column) {
    append_json_key(out, record.columns[column]);
    append_json(out, record.text(column));
  }
  out += '}';
}

void append_json_key(std::string& out, std::string_view name) {
  if (!out.ends_with('{')) out += ',';
  append_json(out, name);
  out += ':';
}

}  // namespace setsuna
