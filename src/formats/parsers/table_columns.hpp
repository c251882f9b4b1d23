#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "setsuna/record/batch.hpp"

namespace setsuna {

/// The header of one of a tool's tables, and how to read what stands under it.
struct TableColumns {
  enum class Tool { other, vmstat, iostat };

  /// `clocked`: each row has a time besides its own words.
  TableColumns(std::string_view header, bool clocked);

  /// A number if the word is one, also as `50,25`, `45%` or `1.5g`. `scratch` may hold its text.
  [[nodiscard]] Field read(std::string_view word, size_t column, std::string& scratch) const;

  /// `time` is first if it is clocked.
  std::shared_ptr<const Columns> names;
  bool clocked;
  Tool tool = Tool::other;
  /// The last column is a command or the like: always text, and with its spaces.
  bool ends_in_text = false;
  /// For each column, the bytes in its unit.
  std::vector<double> units;
};

/// Whether a word is a number, a percentage or a size.
bool is_figure(std::string_view word);

}  // namespace setsuna
