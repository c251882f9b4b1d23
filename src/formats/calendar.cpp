#include "calendar.hpp"

#include <absl/strings/ascii.h>

#include <array>
#include <charconv>

#include "setsuna/record/timestamp.hpp"

namespace setsuna {
namespace {

namespace chrono = std::chrono;

int value_of(std::string_view digits) {
  int value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

constexpr auto is_wide = [](char c) { return !absl::ascii_isascii(c); };

/// A colon, a point, or a word of another script with perhaps a space after it.
bool skip_clock_mark(TextCursor& text) {
  if (text.skip(":") || text.skip(".")) return true;
  if (text.take_while(is_wide).empty()) return false;
  text.skip(" ");
  return true;
}

}  // namespace

std::optional<unsigned> month_number(std::string_view name) {
  constexpr std::array<std::string_view, 12> names{"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                                   "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
  const auto* found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt
                              : std::optional(static_cast<unsigned>(found - names.begin()) + 1);
}

std::optional<Duration> take_clock(TextCursor& text) {
  TextCursor rest = text;
  std::array<int, 3> parts{};
  for (size_t i = 0; i < parts.size(); ++i) {
    const std::string_view digits = rest.digits();
    if (digits.size() != 2 && (i > 0 || digits.size() != 1)) return std::nullopt;
    if (i < 2 && !skip_clock_mark(rest)) return std::nullopt;
    parts[i] = value_of(digits);
  }
  auto [hours, minutes, seconds] = parts;
  Duration fraction{};
  if (text.rest()[2] == ':' && (rest.skip(".") || rest.skip(","))) {
    fraction = Duration(value_of((std::string(rest.digits().substr(0, 3)) + "000").substr(0, 3)));
  }
  rest.take_while(is_wide);
  if (hours > 23 || minutes > 59 || seconds > 60 || !(rest.at_end() || is_blank(rest.rest()[0])))
    return std::nullopt;
  rest.skip_blanks();

  TextCursor after = rest;
  const std::string_view half = after.word();
  const bool afternoon = is_one_of(half, {"PM", "pm", "p.m."});
  if (afternoon || is_one_of(half, {"AM", "am", "a.m."})) {
    hours = hours % 12 + (afternoon ? 12 : 0);
    rest = after;
  }
  text = rest;
  return chrono::hours(hours) + chrono::minutes(minutes) + chrono::seconds(seconds) + fraction;
}

std::string_view spell_clock(Duration clock, std::string& scratch) {
  constexpr size_t date_size = sizeof "1970-01-01";
  return scratch = TimestampWriter().write(Instant(clock)).substr(date_size, 8);
}

std::optional<chrono::sys_days> read_date(std::string_view text) {
  TextCursor rest(text);
  std::array<std::string_view, 3> parts;
  for (std::string_view& part : parts) {
    part = rest.digits();
    if (part.empty() || part.size() > 4) return std::nullopt;
    rest.take_while([](char c) { return is_wide(c) || c == '/' || c == '.' || c == '-'; });
  }
  if (!rest.at_end()) return std::nullopt;

  int year = value_of(parts[2]);
  int month = value_of(parts[1]);
  int day = value_of(parts[0]);
  if (parts[0].size() == 4) {
    std::swap(year, day);
  } else if (text[parts[0].size()] == '/' && day <= 12) {
    std::swap(month, day);
  }
  const auto date = chrono::year(year < 100 ? year + 2000 : year) / month / day;
  return date.ok() && month <= 12 && day <= 31 ? std::optional<chrono::sys_days>(date)
                                               : std::nullopt;
}

}  // namespace setsuna
