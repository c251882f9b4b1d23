#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace setsuna {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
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
