#pragma once

#include <string_view>

#include "setsuna/formats/collector.hpp"

namespace setsuna {

/// A number, `true`, `false` or `null`.
inline std::optional<Field> read_json_token(std::string_view token) {
  if (is_json_number(token)) return Field{token, FieldType::number};
  if (token == "true" || token == "false") return Field{token, FieldType::boolean};
  return token == "null" ? std::optional(null_field) : std::nullopt;
}

/// Adds the members of a text that is one JSON object to the record that has not ended. They last
/// until this thread's next call. `readable_after` bytes may be read past the text. Throws Error.
void read_json_object(std::string_view text, size_t readable_after, Collector& records);

}  // namespace setsuna
