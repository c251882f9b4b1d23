#include "field_splitter.hpp"

#include <algorithm>

namespace setsuna {

FieldSplitter::FieldSplitter(const SplitSettings& settings)
    : separator_(settings.separator),
      keep_empty_(settings.keep_empty_fields),
      rest_field_(settings.columns.last_takes_rest ? settings.columns.names.size() : 0) {
  if (separator_.empty()) separates_[' '] = separates_['\t'] = 1;
  if (separator_.size() == 1) separates_[static_cast<uint8_t>(separator_[0])] = 1;
}

void FieldSplitter::split(std::string_view line, BatchBuilder& builder) const {
  if (is_blank(line)) return;
  if (separator_.size() <= 1 && rest_field_ == 0) {
    split_at_bytes(line, builder);
  } else {
    split_by_search(line, builder);
  }
}

bool FieldSplitter::is_blank(std::string_view line) const {
  return std::ranges::all_of(line, [](char c) { return c == ' ' || c == '\t'; });
}

size_t FieldSplitter::find_separator(std::string_view text) const {
  if (!separator_.empty()) return std::min(text.find(separator_), text.size());
  const auto separates = [&](char c) { return separates_[static_cast<uint8_t>(c)] != 0; };
  return static_cast<size_t>(std::ranges::find_if(text, separates) - text.begin());
}

// Field lengths are unpredictable, so this loop has no branch: it always writes, and only moves on
// from what it wrote when that was wanted.
void FieldSplitter::split_at_bytes(std::string_view line, BatchBuilder& builder) const {
  auto [text, size, ends] = builder.room(line.size(), line.size() + 1);
  const uint32_t keep_empty = keep_empty_ ? 1 : 0;
  uint32_t field_open = keep_empty;
  size_t fields = 0;
  for (const char c : line) {
    const uint32_t separator = separates_[static_cast<uint8_t>(c)];
    text[size] = c;
    ends[fields] = size;
    fields += separator & field_open;
    size += separator ^ 1;
    field_open = (separator ^ 1) | keep_empty;
  }
  ends[fields] = size;
  builder.keep(fields + field_open);
}

void FieldSplitter::split_by_search(std::string_view line, BatchBuilder& builder) const {
  const size_t width = std::max<size_t>(separator_.size(), 1);
  if (separator_.empty() && !keep_empty_) line = line.substr(0, line.find_last_not_of(" \t") + 1);
  while (true) {
    const size_t end = find_separator(line);
    if (end > 0 || keep_empty_) {
      if (builder.open_fields() + 1 == rest_field_) return builder.add(line);
      builder.add(line.substr(0, end));
    }
    if (end == line.size()) break;
    line.remove_prefix(end + width);
  }
  if (builder.open_fields() > 0 && builder.open_fields() + 1 == rest_field_) builder.add("");
}

}  // namespace setsuna
