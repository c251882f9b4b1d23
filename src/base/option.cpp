#include "setsuna/base/option.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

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

int64_t parse_size(std::string_view text, int64_t most) {
  const std::string lower = lower_ascii(parse_text(text));
  double number = 0;
  const auto [end, problem] =
      std::from_chars(lower.data(), lower.data() + lower.size(), number, std::chars_format::fixed);
  std::string_view unit = trim(end);
  const size_t power =
      unit.empty() ? std::string_view::npos : std::string_view("kmgt").find(unit[0]);
  if (power != std::string_view::npos) {
    number = std::ldexp(number, 10 * static_cast<int>(power + 1));
    unit.remove_prefix(1);
  }
  if (problem != std::errc() || !is_one_of(unit, {"", "b", "ib"}) || !(number >= 1))
    throw Error("expected a size such as 512k, 8m or 1g, not \"{}\"", excerpt(text));
  if (number > static_cast<double>(most)) throw Error("the limit is {}", format_size(most));
  return static_cast<int64_t>(number);
}

std::string parse_fixed_name(std::string_view text) {
  if (text.find("${") != std::string_view::npos)
    throw Error("it takes no placeholder; give each tag a <match> of its own");
  return std::string(parse_text(text));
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
