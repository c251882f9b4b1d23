#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "setsuna/base/short_text.hpp"

/// JSON strings: where one ends, what it says, and how we spell one. Texts are scanned eight bytes
/// at a time.
namespace setsuna {

constexpr uint64_t lowest_bits = 0x0101010101010101;
constexpr uint64_t highest_bits = 0x8080808080808080;

/// Of eight bytes, the highest bit of the first that a JSON string must escape, and maybe of later
/// ones. Zero if there is none.
inline uint64_t find_escaped(uint64_t word) {
  const auto below = [](uint64_t bytes, uint64_t limit) {
    return (bytes - lowest_bits * limit) & ~bytes;
  };
  return (below(word, ' ') | below(word ^ (lowest_bits * '"'), 1) |
          below(word ^ (lowest_bits * '\\'), 1)) &
         highest_bits;
}

/// The start of a text.
struct JsonRun {
  size_t size = 0;
  bool is_ascii = true;
  bool has_escapes = false;
};

/// Up to the first byte that a JSON string must escape.
inline JsonRun scan_unescaped(std::string_view text) {
  uint64_t bits = 0;
  size_t size = 0;
  for (uint64_t found = 0; found == 0;) {
    // Past the end are zeros, which count as found.
    uint64_t word = 0;
    text.size() - size >= sizeof word
        ? void(std::memcpy(&word, &text[size], sizeof word))
        : copy_text(reinterpret_cast<char*>(&word), text.substr(size));
    found = find_escaped(word);
    bits |= word & (found ^ (found - 1));
    size += static_cast<size_t>(std::countr_zero(found)) / 8;
  }
  return {size, (bits & highest_bits) == 0};
}

/// From after an opening quote up to the closing one, or else to a control character or the end.
inline JsonRun scan_json_string(std::string_view text) {
  JsonRun run = scan_unescaped(text);
  while (run.size + 1 < text.size() && text[run.size] == '\\') {
    const JsonRun more = scan_unescaped(text.substr(run.size + 2));
    run = {run.size + 2 + more.size, run.is_ascii && more.is_ascii, true};
  }
  return run;
}

/// Sets `text` to what stands between the quotes of a string. Returns false for a bad escape.
bool unescape_json(std::string_view between_quotes, std::string& text);

/// Whether it is all ASCII that a JSON string holds as it is.
bool is_plain_ascii(std::string_view text);

/// Appends a JSON string. Bytes that are not UTF-8 become U+FFFD.
void append_json(std::string& out, std::string_view text);

/// Whether the strings in some JSON are surely spelled as `append_json` would spell them.
bool has_our_spelling(std::string_view json);

}  // namespace setsuna
