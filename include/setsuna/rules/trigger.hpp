#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "setsuna/record/regex.hpp"
#include "setsuna/window/column_test.hpp"
#include "setsuna/window/window.hpp"

namespace setsuna {

/// `COLUMN OP VALUE`: a test of one record.
class Trigger {
 public:
  /// Throws Error.
  explicit Trigger(std::string text);

  [[nodiscard]] const std::string& column_name() const { return column_name_; }

  /// Throws Error if it compares with a size such as `100G`, of which only the number would count.
  void refuse_size() const;

  /// Finds its column. Throws Error if the stream has none of that name.
  void prepare(const Window& stream);

  bool passes(Row record) { return comparison_ ? comparison_->passes(record) : test_text(record); }

  /// With the record's field in place of the column's name: `9 > 1`.
  std::string describe(Row record);

 private:
  void parse();
  [[nodiscard]] std::string place() const;
  bool test_text(Row record);

  std::string text_;
  std::string column_name_;
  /// In lower case, with single spaces.
  std::string sign_;
  std::string value_;
  /// The value, if it is just a number. A field that came as a number equals it in any spelling.
  Value number_;

  ColumnId column_ = 0;
  ColumnReader reader_;
  std::optional<ColumnTest> comparison_;
  std::optional<Regex> regex_;
  bool contains_ = false;
  bool negated_ = false;
};

}  // namespace setsuna
