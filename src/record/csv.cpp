#include "setsuna/record/csv.hpp"

#include <absl/strings/numbers.h>

#include <utility>

#include "setsuna/base/text.hpp"

namespace setsuna {

void append_csv(std::string& out, std::string_view text) {
  if (!has_any(text, ",\"\r\n")) {
    out += text;
  } else {
    out += quote(text, '"');
  }
}

void append_cell(std::string& out, std::string_view text) {
  const std::string_view start = trim(text);
  const bool has_sign =
      !start.empty() && std::string_view("=+-@").find(start[0]) != std::string_view::npos;
  double ignored = 0;
  const bool is_formula = has_sign && !(is_digit(text.back()) &&
                                        absl::SimpleAtod({text.data(), text.size()}, &ignored));
  is_formula || text.starts_with('\t') || text.starts_with('\r')
      ? append_csv(out, "'" + std::string(text))
      : append_csv(out, text);
}

void append_csv(std::string& out, const Record& record) {
  bool first = true;
  for (size_t column = 0; column < record.columns->size(); ++column) {
    const Field field = record.field(column);
    if (field.type == FieldType::absent) continue;
    const std::string_view text = field.type == FieldType::null ? "" : field.text;
    if (!first) out += ',';
    if (std::exchange(first, false) && text.starts_with('-') &&
        (text.size() == 1 || !is_digit(text[1]))) {
      out += quote(text, '"');
    } else {
      append_csv(out, text);
    }
  }
}

}  // namespace setsuna
