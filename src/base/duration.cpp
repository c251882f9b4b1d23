#include "setsuna/base/duration.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "setsuna/base/error.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

using namespace std::chrono_literals;

struct Unit {
  std::string_view symbol;
  std::string_view word;
  Duration length;
};

constexpr std::array units{Unit{"d", "days", 24h}, Unit{"h", "hours", 1h},
                           Unit{"m", "minutes", 1min}, Unit{"s", "seconds", 1s},
                           Unit{"ms", "milliseconds", 1ms}};

/// Takes a unit's symbol, or three or more letters of its word, off the front of `rest`.
const Unit* take_unit(std::string_view& rest) {
  const auto length = std::ranges::find_if_not(rest, absl::ascii_isalpha) - rest.begin();
  const std::string_view name = rest.substr(0, static_cast<size_t>(length));
  rest = trim(rest.substr(name.size()));
  const auto* unit = std::ranges::find_if(units, [&](const Unit& known) {
    return name == known.symbol || (name.size() >= 3 && known.word.starts_with(name));
  });
  return unit == units.end() ? nullptr : unit;
}

}  // namespace

Duration parse_duration(std::string_view text) {
  std::string spelled = lower_ascii(trim(text));
  if (spelled.find_first_not_of("0123456789.") == std::string::npos) spelled += 's';

  double total = 0;
  for (std::string_view rest = spelled; !rest.empty();) {
    double count = 0;
    const auto [end, problem] =
        std::from_chars(rest.begin(), rest.end(), count, std::chars_format::fixed);
    const bool counted = problem == std::errc() && std::isfinite(count) && count >= 0;
    rest = trim({end, rest.end()});
    const Unit* unit = take_unit(rest);
    if (!counted || unit == nullptr) {
      throw Error("\"{}\" is not a duration\n  give seconds or a unit: 90, 500ms, 10m, 2h, 1d",
                  text);
    }
    total += count * static_cast<double>(unit->length.count());
  }
  if (total > static_cast<double>(max_duration.count())) {
    throw Error("\"{}\" is longer than the limit of 100 years", text);
  }
  return Duration(total > 0 ? std::max(1LL, std::llround(total)) : 0);
}

std::string format_duration(Duration duration) {
  if (duration == 0ms) return "0s";
  const auto* unit = std::ranges::find_if(
      units, [&](const Unit& known) { return duration % known.length == 0ms; });
  return fmt::format("{}{}", duration / unit->length, unit->symbol);
}

}  // namespace setsuna
