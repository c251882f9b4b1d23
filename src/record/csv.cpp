#include "setsuna/record/csv.hpp"

#include "setsuna/base/text.hpp"

namespace setsuna {

void append_csv(std::string& out, const Record& record) {
  for (size_t column = 0; column < record.columns->size(); ++column) {
    const std::string_view text = record.text(column);
    const bool like_option =
        column == 0 && text.starts_with('-') && (text.size() == 1 || !is_digit(text[1]));
    if (column > 0) out += ',';
    if (like_option || text.find_first_of(",\"\r\n") != std::string_view::npos) {
      out += quote(text, '"');
    } else {
      out += text;
    }
  }
}

}  // namespace setsuna
