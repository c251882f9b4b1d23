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
  /// `option` is where the user wrote it. Throws Error.
  explicit Trigger(std::string text, std::string_view option = "-trigger");

  [[nodiscard]] const std::string& column_name() const { return column_name_; }

  /// Throws Error if it compares with a size such as `100G`, of which only the number would count.
  void refuse_size() const;

  /// Finds its column. Throws Error if the stream has none of that name.
  void prepare(const Window& stream);

  bool passes(Row record) { return comparison_ ? comparison_->passes(record) : test_text(record); }

  /// Whether the record came without a value in its column.
  bool lacks_field(Row record) { return reader_.read_field(record, column_).is_null(); }

  /// With the record's field in place of the column's name: `9 > 1`.
  std::string describe(Row record);

 private:
  void parse();
  bool test_text(Row record);

  std::string text_;
  /// For messages.
  std::string place_;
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
