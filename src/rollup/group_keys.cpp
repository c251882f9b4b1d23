#include "group_keys.hpp"

#include <endian.h>
#include <simdjson.h>

#include <array>
#include <bit>

#include "setsuna/base/text.hpp"
#include "setsuna/record/key.hpp"

namespace setsuna {
namespace {

/// The start of a key, such that a smaller one comes from a smaller key.
using Start = std::pair<uint64_t, uint64_t>;

Start start_of_bytes(std::string_view text) {
  std::array<char, 16> bytes{1};
  text.copy(&bytes[1], bytes.size() - 1);
  const auto [high, low] = std::bit_cast<std::array<uint64_t, 2>>(bytes);
  return {be64toh(high), be64toh(low)};
}

Start start_of_values(std::string_view key) {
  const Value value = key.empty() ? Value() : take_value(key);
  if (!value.is_number()) return value.is_null() ? Start() : start_of_bytes(value.text());
  const auto bits = std::bit_cast<uint64_t>(value.real());
  return {1, value.real() < 0 ? ~bits : bits | uint64_t{1} << 63U};
}

/// A million entries are in no cache, so it looks at them again only if their keys start alike.
template <typename Compare>
void sort(std::vector<Bucket::Entry*>& entries, Start (*start_of)(std::string_view),
          Compare compare) {
  std::vector<std::pair<Start, Bucket::Entry*>> starts;
  starts.reserve(entries.size());
  for (Bucket::Entry* entry : entries) starts.emplace_back(start_of(entry->key), entry);
  std::ranges::sort(starts, [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : compare(a.second->key, b.second->key) < 0;
  });
  std::ranges::transform(starts, entries.begin(), [](const auto& each) { return each.second; });
}

}  // namespace

void append_id_part(std::string& id, Value value) {
  id += '_';
  if (value.is_null()) {
    id += "%null";
  } else if (value.is_number()) {
    id += value.is_integer() ? std::to_string(value.integer()) : fmt::format("{}", value.real());
  } else if (const std::string_view text = value.text();
             is_json_number(text) || is_one_of(text, {"inf", "-inf"})) {
    id += quote(text, '\'');
  } else {
    const bool is_utf8 = simdjson::validate_utf8(text);
    for (const unsigned char c : text) {
      const bool is_plain = c >= ' ' && c != '_' && c != '%' && c != '\'' && (c <= '~' || is_utf8);
      is_plain ? id += static_cast<char>(c) : id += fmt::format("%{:02X}", c);
    }
  }
}

void sort_by_keys(std::vector<Bucket::Entry*>& entries) {
  sort(entries, start_of_values, compare_keys);
}

void sort_by_bytes(std::vector<Bucket::Entry*>& entries) {
  sort(entries, start_of_bytes, std::compare_three_way());
}

}  // namespace setsuna
