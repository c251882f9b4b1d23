#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "setsuna/record/batch.hpp"
#include "text_cursor.hpp"

namespace setsuna {

/// The header of one of a tool's tables, and how to read what stands under it.
struct TableColumns {
  enum class Shape : uint8_t { word, text, date };
  enum class Tool { other, vmstat, iostat, df, ps };

  /// `clocked`: each row has a time besides its own words.
  TableColumns(std::string_view header, bool clocked);

  /// Takes a value that is not the row's last. A name, a command or a date may be several words.
  std::string_view take(TextCursor& row, size_t column) const {
    return shapes[column] == Shape::word ? row.word() : take_words(row, column);
  }

  /// A number if the word is one, also as `50,25`, `45%` or `1.5g`. `scratch` may hold its text.
  [[nodiscard]] Field read(std::string_view word, size_t column, std::string& scratch) const;

  /// The last column is a command or the like: always text, and with its spaces.
  [[nodiscard]] bool ends_in_text() const { return shapes.back() != Shape::word; }

  /// `time` is first if it is clocked.
  std::shared_ptr<const Columns> names;
  bool clocked;
  Tool tool = Tool::other;
  /// For each column, the bytes in its unit.
  std::vector<double> units;
  std::vector<Shape> shapes;

 private:
  std::string_view take_words(TextCursor& row, size_t column) const;
  [[nodiscard]] size_t count_text_words(TextCursor row, size_t column) const;
};

/// Whether a word is a number, a percentage or a size.
bool is_figure(std::string_view word);

bool is_in_capitals(std::string_view text);

}  // namespace setsuna
