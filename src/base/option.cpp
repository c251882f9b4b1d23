#include "setsuna/base/option.hpp"

#include <algorithm>
#include <charconv>

#include "setsuna/base/duration.hpp"
#include "setsuna/base/error.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {

std::string_view parse_text(std::string_view text) {
  if (trim(text).empty()) throw Error("the value is empty");
  return trim(text);
}

std::vector<std::string> parse_names(std::string_view text) {
  std::vector<std::string> names =
      split(text, text.find_first_of(",\"") == std::string_view::npos ? " \t" : ",");
  if (names.empty()) throw Error("the value is empty");
  for (std::string& name : names) name = std::string(unquote(name));
  return names;
}

Duration parse_length(std::string_view text) {
  const Duration length = parse_duration(text);
  if (length.count() == 0) throw Error("it must be longer than 0");
  return length;
}

int parse_port(std::string_view text) {
  return static_cast<int>(parse_integer(text, 0, UINT16_MAX));
}

bool parse_switch(std::string_view text) { return parse_choice(text, {"true", "false"}) == 0; }

int64_t parse_integer(std::string_view text, int64_t least, int64_t most) {
  const std::string_view digits = trim(text);
  int64_t number = 0;
  const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), number);
  if (problem != std::errc() || end != digits.end() || number < least || number > most) {
    throw Error("\"{}\" is not a whole number from {} {}", text, least,
                most == INT64_MAX ? "up" : fmt::format("to {}", most));
  }
  return number;
}

size_t parse_choice(std::string_view text, std::initializer_list<std::string_view> choices) {
  const auto* found = std::ranges::find_if(
      choices, [&](std::string_view choice) { return same_name(choice, trim(text)); });
  if (found == choices.end()) {
    throw Error("\"{}\" is not one of: {}", text, join({choices.begin(), choices.end()}, ", "));
  }
  return static_cast<size_t>(found - choices.begin());
}

}  // namespace setsuna
