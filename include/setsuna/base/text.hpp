#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace setsuna {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// The standard's searches call the C library for each byte that might do, which is too slow for
// records.

/// The place of the first byte that is among `marks`, or else the size.
inline size_t find_any(std::string_view text, std::string_view marks) {
  return static_cast<size_t>(std::ranges::find_first_of(text, marks) - text.begin());
}
inline bool has_part(std::string_view text, std::string_view part) {
  return part.empty() ||
         (!text.empty() && memmem(text.data(), text.size(), part.data(), part.size()) != nullptr);
}

inline bool has_any(std::string_view text, std::string_view marks) {
  return find_any(text, marks) < text.size();
}

/// Without ASCII white space at either end.
std::string_view trim(std::string_view text);

std::string lower_ascii(std::string_view text);

/// The pieces between any of the bytes in `separators`, trimmed, with empty ones left out.
std::vector<std::string> split(std::string_view text, std::string_view separators);

std::string join(const std::vector<std::string>& pieces, std::string_view separator);

/// Between two `mark`s, with each `mark` inside doubled, as SQL and CSV both want it.
std::string quote(std::string_view text, char mark);

/// Without the pair of single or double quotes around it, if it has one.
std::string_view unquote(std::string_view text);

/// "1 field", "2 fields".
std::string count_of(int64_t count, std::string_view noun);

/// "300 bytes", "1.5 MiB".
std::string format_size(int64_t bytes);

/// The start of someone's data, short enough for a message and with no control characters.
std::string excerpt(std::string_view text);

}  // namespace setsuna
