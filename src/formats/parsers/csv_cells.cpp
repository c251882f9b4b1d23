#include "csv_cells.hpp"

#include "text_cursor.hpp"

namespace setsuna {

bool CellReader::read(std::string_view line, std::string_view line_end) {
  if (!open_) cells_.clear();
  const std::string_view separator(&separator_, 1);
  TextCursor rest(line);
  while (true) {
    if (!open_) {
      cells_.emplace_back();
      TextCursor bare = rest;
      bare.take_while([](char c) { return c == ' '; });
      open_ = bare.skip("\"");
      if (open_ || padded_) rest = bare;
    }
    std::string& cell = cells_.back();
    while (open_) {
      cell += rest.take(rest.rest().find('"'));
      if (!rest.skip("\"")) {
        cell += line_end;
        return false;
      }
      open_ = rest.skip("\"");
      if (open_) cell += '"';
    }
    cell += rest.take(rest.rest().find(separator_));
    if (!rest.skip(separator)) return true;
  }
}

char likeliest_separator(std::string_view line) {
  constexpr std::string_view candidates = ",;\t|";
  return *std::ranges::max_element(candidates, {}, [&](char separator) {
    CellReader reader(separator);
    reader.read(line, "");
    return reader.cells().size();
  });
}

}  // namespace setsuna
