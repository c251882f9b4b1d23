#pragma once

#include <string>
#include <vector>

#include "setsuna/record/value.hpp"

namespace setsuna {

enum class OutputForm { table, json, csv };

/// Writes rows for people or for programs. A text never acts as a terminal's escape, nor in CSV as
/// a spreadsheet's formula.
class ResultWriter {
 public:
  ResultWriter(OutputForm form, std::vector<std::string> names);

  /// Adds the next value of the current row; the last column's ends the row.
  void add(Value value);

  /// All the text.
  std::string finish();

 private:
  struct Cell {
    std::string text;
    bool right_aligned;
  };

  void add_csv(Value value);

  OutputForm form_;
  std::vector<std::string> names_;
  size_t column_ = 0;
  std::vector<Cell> cells_;
  std::string text_;
};

}  // namespace setsuna
