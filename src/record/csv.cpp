#include "setsuna/record/csv.hpp"

#include "setsuna/base/text.hpp"

namespace setsuna {

void append_csv(std::string& out, std::string_view text) {
  if (text.find_first_of(",\"\r\n") == std::string_view::npos) {
    out += text;
  } else {
    out += quote(text, '"');
  }
}

void append_csv(std::string& out, const Record& record) {
  for (size_t column = 0; column < record.columns->size(); ++column) {
    const Field field = record.field(column);
    const std::string_view text = field.type == FieldType::null ? "" : field.text;
    if (column > 0) out += ',';
    if (column == 0 && text.starts_with('-') && (text.size() == 1 || !is_digit(text[1]))) {
      out += quote(text, '"');
    } else {
      append_csv(out, text);
    }
  }
}

}  // namespace setsuna
