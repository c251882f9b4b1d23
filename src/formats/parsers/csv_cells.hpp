#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace setsuna {

using Cells = std::vector<std::string>;

/// Reads the cells of one RFC 4180 row, which may go on over several lines.
class CellReader {
 public:
  /// With `padded`, spaces after a separator are not part of the cell.
  explicit CellReader(char separator, bool padded = false)
      : separator_(separator), padded_(padded) {}

  /// Returns whether the row is whole. If it is not, the line end is part of a cell.
  bool read(std::string_view line, std::string_view line_end);

  /// Inside quotes.
  [[nodiscard]] bool is_open() const { return open_; }
  [[nodiscard]] const Cells& cells() const { return cells_; }
  /// Of a whole row, which may be large.
  void forget_cells() { cells_.clear(); }

 private:
  char separator_;
  bool padded_;
  bool open_ = false;
  Cells cells_;
};

/// Whichever of `,`, `;`, tab and `|` cuts the line into the most cells.
char likeliest_separator(std::string_view line);

}  // namespace setsuna
