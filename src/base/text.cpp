#include "setsuna/base/text.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "setsuna/base/letters.hpp"

namespace setsuna {

std::string_view trim(std::string_view text) {
  const auto stripped = absl::StripAsciiWhitespace({text.data(), text.size()});
  return {stripped.data(), stripped.size()};
}

std::string lower_ascii(std::string_view text) { return absl::AsciiStrToLower(std::string(text)); }

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces = absl::StrSplit(
      std::string(text), absl::ByAnyChar(std::string(separators)), absl::SkipWhitespace());
  for (std::string& piece : pieces) absl::StripAsciiWhitespace(&piece);
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return absl::StrJoin(pieces, std::string(separator));
}

std::string quote(std::string_view text, char mark) {
  std::string quoted(1, mark);
  for (const char c : text) quoted.append(c == mark ? 2 : 1, c);
  return quoted + mark;
}

std::string_view unquote(std::string_view text) {
  const bool quoted = text.size() >= 2 && text.front() == text.back() &&
                      (text.front() == '"' || text.front() == '\'');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

std::string count_of(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_size(int64_t bytes) {
  constexpr int64_t step = 1024;
  if (bytes < step) return count_of(bytes, "byte");
  const int power = std::min(4, static_cast<int>(std::log2(bytes)) / 10);
  return fmt::format("{:.4g} {}iB", std::ldexp(static_cast<double>(bytes), -10 * power),
                     " KMGT"[power]);
}

std::string excerpt(std::string_view text) {
  size_t length = std::min<size_t>(text.size(), 120);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;
  return printable(text.substr(0, length)) + (length < text.size() ? "..." : "");
}

}  // namespace setsuna
