#include "field_splitter.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "byte_mask.hpp"
#include "text_cursor.hpp"

namespace setsuna {
namespace {

/// A copy of fixed size is one instruction, so a shorter field is copied with what follows it.
constexpr size_t short_field = 16;

size_t take_lowest_bit(uint64_t& bits) {
  return static_cast<size_t>(std::countr_zero(std::exchange(bits, bits & (bits - 1))));
}

}  // namespace

FieldSplitter::FieldSplitter(const FormatSettings& settings)
    : separator_(settings.separator),
      keep_empty_(settings.keep_empty_fields),
      rest_field_(settings.columns.last_takes_rest ? settings.columns.names.size() : 0) {}

void FieldSplitter::split(const Line& line, BatchBuilder& builder) const {
  if (std::ranges::all_of(line.text,
                          [&](char c) { return is_blank(c) && (c == ' ' || separator_ != "\t"); }))
    return;
  std::string_view text = line.text;
  if (rest_field_ != 0 && separator_.empty() && !keep_empty_)
    text = text.substr(0, text.find_last_not_of(" \t") + 1);
  if (separator_.size() <= 1 && line.readable_after >= mask_bytes) {
    split_by_masks(text, builder);
  } else {
    split_by_search(text, builder);
  }
  if (builder.open_fields() > 0 && builder.open_fields() + 1 == rest_field_) builder.add("");
}

void FieldSplitter::split_by_masks(std::string_view line, BatchBuilder& builder) const {
  const char one = separator_.empty() ? ' ' : separator_[0];
  const char other = separator_.empty() ? '\t' : separator_[0];
  auto [text, size, field_ends] = builder.room(line.size() + short_field, line.size() + 1);
  size_t fields = 0;

  // The line has a separator before it and one after it. A field may start in an earlier block.
  uint64_t carry = 1;
  const char* open_field = nullptr;
  for (size_t at = 0; at <= line.size(); at += mask_bytes) {
    const char* const block = line.data() + at;
    const uint64_t line_end = line.size() - at < mask_bytes ? uint64_t{1} << (line.size() - at) : 0;
    const uint64_t separators = byte_mask(block, one, other) | line_end;
    const uint64_t follows_one = (separators << 1) | std::exchange(carry, separators >> 63);
    const uint64_t in_line = line_end | (line_end - 1);
    uint64_t starts = in_line & (keep_empty_ ? follows_one : follows_one & ~separators);
    uint64_t ends = in_line & (keep_empty_ ? separators : separators & ~follows_one);

    while (ends != 0) {
      const char* const start = open_field != nullptr ? std::exchange(open_field, nullptr)
                                                      : block + take_lowest_bit(starts);
      if (fields + 1 == rest_field_) {
        builder.keep(fields);
        return builder.add({start, line.end()});
      }
      const auto length = static_cast<uint32_t>(block + take_lowest_bit(ends) - start);
      std::memcpy(text + size, start, short_field);
      if (length > short_field) std::memcpy(text + size, start, length);
      field_ends[fields++] = size += length;
    }
    if (starts != 0) open_field = block + take_lowest_bit(starts);
  }
  builder.keep(fields);
}

size_t FieldSplitter::find_separator(std::string_view text) const {
  if (!separator_.empty()) return std::min(text.find(separator_), text.size());
  return static_cast<size_t>(std::ranges::find_if(text, is_blank) - text.begin());
}

void FieldSplitter::split_by_search(std::string_view line, BatchBuilder& builder) const {
  const size_t width = std::max<size_t>(separator_.size(), 1);
  while (true) {
    const size_t end = find_separator(line);
    if (end > 0 || keep_empty_) {
      if (builder.open_fields() + 1 == rest_field_) return builder.add(line);
      builder.add(line.substr(0, end));
    }
    if (end == line.size()) break;
    line.remove_prefix(end + width);
  }
}

}  // namespace setsuna
