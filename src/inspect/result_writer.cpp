#include "setsuna/inspect/result_writer.hpp"

#include <absl/strings/numbers.h>

#include "setsuna/base/letters.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/csv.hpp"
#include "setsuna/record/json.hpp"

namespace setsuna {
namespace {

bool is_plain_number(const std::string& text) {
  double ignored = 0;
  return !text.empty() && is_digit(text.back()) && absl::SimpleAtod(text, &ignored);
}

}  // namespace

ResultWriter::ResultWriter(OutputForm form, std::vector<std::string> names)
    : form_(form), names_(std::move(names)) {
  if (form_ == OutputForm::json) return;
  for (const std::string& name : names_) add(Value(name));
}

void ResultWriter::add(Value value) {
  const bool last = column_ + 1 == names_.size();
  if (form_ == OutputForm::table) {
    const std::string text = value.is_null() ? "NULL" : printable(to_text(value));
    cells_.push_back({text, is_plain_number(text)});
  } else if (form_ == OutputForm::json) {
    if (column_ == 0) text_ += '{';
    append_json_key(text_, names_[column_]);
    append_json(text_, value);
    if (last) text_ += "}\n";
  } else {
    add_csv(value);
    text_ += last ? '\n' : ',';
  }
  column_ = last ? 0 : column_ + 1;
}

void ResultWriter::add_csv(Value value) {
  const std::string text = printable(to_text(value), "\t\n");
  value.is_text() ? append_cell(text_, text) : append_csv(text_, text);
}

std::string ResultWriter::finish() {
  const size_t columns = names_.size();
  if (form_ != OutputForm::table || columns == 0) return std::move(text_);
  std::vector<size_t> widths(columns);
  for (size_t i = 0; i < cells_.size(); ++i)
    widths[i % columns] = std::max(widths[i % columns], display_width(cells_[i].text));
  // A heading stands over its first value.
  for (size_t i = 0; i < columns && columns + i < cells_.size(); ++i)
    cells_[i].right_aligned = cells_[columns + i].right_aligned;

  for (size_t i = 0; i < cells_.size(); ++i) {
    const auto& [text, right_aligned] = cells_[i];
    const std::string padding(widths[i % columns] - display_width(text), ' ');
    const bool last = (i + 1) % columns == 0;
    if (right_aligned) text_ += padding;
    text_ += text;
    if (!right_aligned && !last) text_ += padding;
    text_ += last ? "\n" : "  ";
  }
  return std::move(text_);
}

}  // namespace setsuna
