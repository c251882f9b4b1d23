#include "block.hpp"

#include <bit>
#include <span>

#include "setsuna/base/error.hpp"

namespace setsuna::archive {
namespace {

static_assert(sizeof(Rank) == 24 && std::endian::native == std::endian::little,
              "parts are stored as they lie in memory");

template <typename Item>
std::string_view bytes_of(const std::vector<Item>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)};
}

}  // namespace

ColumnPart::ColumnPart(std::string_view bytes, uint32_t entries)
    : ends_(bytes.substr(0, entries * sizeof(uint32_t))), values_(bytes.substr(ends_.size())) {
  if (!bytes.empty() &&
      (ends_.size() < entries * sizeof(uint32_t) || end_of(entries - 1) != values_.size()))
    throw Error("a block of the archive is damaged");
}

// Values mostly differ in their length or their last byte, and that is tested with no branch.
void ColumnPart::keep_equal(std::string_view text, std::vector<uint32_t>& places) const {
  size_t kept = 0;
  for (const uint32_t place : values_.empty() ? std::span<uint32_t>() : std::span(places)) {
    const uint32_t end = end_of(place);
    const uint32_t size = end - (place == 0 ? 0 : end_of(place - 1));
    places[kept] = place;
    kept += (size == text.size() ? 1U : 0U) &
            (values_.at(std::max(end, 1U) - 1) == text.back() ? 1U : 0U);
  }
  places.resize(kept);
  if (text.size() > 1) std::erase_if(places, [&](uint32_t place) { return at(place) != text; });
}

// It searches all the values at once, as most of them do not hold the text.
void ColumnPart::mark_holders(std::string_view text, std::vector<bool>& marks) const {
  uint32_t index = 0;
  for (size_t from = 0; from < values_.size(); from = end_of(index)) {
    const void* found = memmem(&values_[from], values_.size() - from, text.data(), text.size());
    if (found == nullptr) return;
    const auto start = static_cast<size_t>(static_cast<const char*>(found) - values_.data());
    while (end_of(index) <= start) ++index;
    if (start + text.size() <= end_of(index)) marks[index] = true;
  }
}

void BlockBuilder::add(const Entry& entry) {
  const Rank& rank = ranks_.emplace_back(entry.rank);
  ++head_.size;
  head_.first_time = std::min(head_.first_time, rank.time);
  head_.last_time = std::max(head_.last_time, rank.time);
  head_.first_stored = std::min(head_.first_stored, rank.stored);
  head_.last_stored = std::max(head_.last_stored, rank.stored);
  for (size_t column = 0; column < columns.size(); ++column) {
    Values& values = values_[column];
    const Text& text = entry.texts[column];
    if (text) {
      values.text += *text;
      values.has_any = true;
      head_.bytes += std::ssize(*text);
    }
    values.ends.push_back(static_cast<uint32_t>(values.text.size()) |
                          (text ? 0 : ColumnPart::null_bit));
  }
}

std::string_view BlockBuilder::ranks() const { return bytes_of(ranks_); }

std::string_view BlockBuilder::part(Column column, std::string& scratch) const {
  const Values& values = values_[column];
  if (!values.has_any) return {};
  return scratch.assign(bytes_of(values.ends)).append(values.text);
}

}  // namespace setsuna::archive
