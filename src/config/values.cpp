#include "values.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <cstdlib>

#include "setsuna/base/error.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

constexpr size_t nowhere = std::string_view::npos;

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

/// Where the quote that a text starts with is closed. A backslash escapes only in double ones.
size_t closing_quote(std::string_view text) {
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == text[0]) return i;
    if (text[i] == '\\' && text[0] == '"') ++i;
  }
  return nowhere;
}

/// None if the quotes are only the start of the value, as in `"my column" > 5`.
std::optional<std::string> take_quoted(std::string_view& rest) {
  const size_t end = closing_quote(rest);
  if (end == nowhere) throw Error("the quote {} is never closed", rest[0]);
  if (!without_comment(first_line(rest.substr(end + 1))).empty()) return std::nullopt;
  const std::string text(rest.substr(1, end - 1));
  if (std::exchange(rest, rest.substr(end))[0] == '\'') return text;
  return expand_variables(absl::StrReplaceAll(
      text, {{"\\\"", "\""}, {"\\\\", "\\"}, {"\\n", "\n"}, {"\\t", "\t"}, {"\\\n", ""}}));
}

/// JSON may go on over lines. None if the braces do not match, or are only the start of the value.
std::optional<std::string> take_object(std::string_view& rest) {
  int depth = 0;
  for (size_t i = 0; i < rest.size(); ++i) {
    if (rest[i] == '"') i += std::min(closing_quote(rest.substr(i)), rest.size() - i - 1);
    if (rest[i] == '{') ++depth;
    if (rest[i] != '}' || --depth > 0) continue;
    if (!without_comment(first_line(rest.substr(i + 1))).empty()) break;
    return expand_variables(std::exchange(rest, rest.substr(i)).substr(0, i + 1));
  }
  return std::nullopt;
}

/// A line that ends in a space and a backslash goes on in the next.
std::string take_bare(std::string_view& rest) {
  std::string text;
  while (true) {
    const std::string_view line = first_line(rest);
    text += without_comment(line);
    if (!(text == "\\" || text.ends_with(" \\")) || line.size() == rest.size()) break;
    text.pop_back();
    rest.remove_prefix(line.size() + 1);
  }
  return expand_variables(trim(text));
}

}  // namespace

std::optional<std::string> take_value(std::string_view& rest) {
  if (without_comment(first_line(rest)).empty()) return std::nullopt;
  rest.remove_prefix(rest.find_first_not_of(" \t"));
  std::optional<std::string> value;
  if (rest[0] == '"' || rest[0] == '\'') value = take_quoted(rest);
  if (!value && rest[0] == '{') value = take_object(rest);
  return value ? std::move(*value) : take_bare(rest);
}

std::string expand_variables(std::string_view text) {
  std::string expanded;
  for (size_t start = 0; (start = text.find("${")) != nowhere;) {
    const size_t end = text.find('}', start);
    if (end == nowhere) break;
    const std::string_view inside = text.substr(start + 2, end - start - 2);
    const std::string name(inside.substr(0, inside.find(":-")));
    const bool is_variable =
        !name.empty() && name != "tag" &&
        std::ranges::all_of(name, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
    expanded += text.substr(0, is_variable ? start : end + 1);
    text.remove_prefix(end + 1);
    if (!is_variable) continue;
    const char* const value = std::getenv(name.c_str());
    const bool has_default = name.size() < inside.size();
    if (value == nullptr && !has_default)
      throw Error("the variable {0} is not set\n  ${{{0}:-text}} gives it a default", name);
    expanded += has_default && (value == nullptr || *value == '\0') ? inside.substr(name.size() + 2)
                                                                    : value;
  }
  return expanded.append(text);
}

std::string_view without_comment(std::string_view line) {
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '#' && (i == 0 || line[i - 1] == ' ' || line[i - 1] == '\t'))
      return trim(line.substr(0, i));
    const size_t end = line[i] == '"' || line[i] == '\'' ? closing_quote(line.substr(i)) : nowhere;
    if (end != nowhere) i += end;
  }
  return trim(line);
}

}  // namespace setsuna
