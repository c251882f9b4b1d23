#include <array>
#include <cmath>

#include "functions.hpp"
#include "setsuna/base/duration.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/timestamp.hpp"

namespace setsuna::sql {
namespace {

namespace chrono = std::chrono;
using namespace std::chrono_literals;

/// Either a fixed length, or a number of calendar months.
struct Unit {
  std::string_view name;
  std::string_view abbreviation;
  Duration length{};
  int months = 0;
};

constexpr std::array units{Unit{"millisecond", "ms", 1ms}, Unit{"second", "ss", 1s},
                           Unit{"minute", "mi", 1min},     Unit{"hour", "hh", 1h},
                           Unit{"day", "dd", 24h},         Unit{"week", "wk", 7 * 24h},
                           Unit{"month", "mm", {}, 1},     Unit{"year", "yy", {}, 12}};

const Unit& find_unit(std::string_view spelled) {
  const std::string name = lower_ascii(spelled);
  const auto* unit = std::ranges::find_if(units, [&](const Unit& known) {
    return name == known.name || name == known.abbreviation ||
           (name.ends_with('s') && name.substr(0, name.size() - 1) == known.name);
  });
  if (unit == units.end()) {
    throw Error(
        "{} is not a unit of time\n  use MILLISECOND, SECOND, MINUTE, HOUR, DAY, WEEK, MONTH or "
        "YEAR",
        spelled);
  }
  return *unit;
}

/// A timestamp, `now`, or epoch seconds.
std::optional<Instant> to_instant(Value value, Instant now) {
  if (const auto time = to_instant(value)) return time;
  return value.is_text() && lower_ascii(value.text()) == "now" ? std::optional(now) : std::nullopt;
}

std::optional<Instant> add(Instant time, double count, const Unit& unit) {
  if (unit.months == 0) {
    const auto span = checked_span(count * static_cast<double>(unit.length.count()));
    return span ? std::optional(time + *span) : std::nullopt;
  }
  if (std::abs(count) > 10'000.0 * 12 / unit.months) return std::nullopt;
  const auto day = chrono::floor<chrono::days>(time);
  auto date = chrono::year_month_day(day) + chrono::months(std::lround(count * unit.months));
  if (!date.ok()) date = date.year() / date.month() / chrono::last;
  return chrono::sys_days(date) + (time - day);
}

constexpr Instant early_monday = chrono::sys_days(chrono::year(-1) / 12 / chrono::Monday[1]);

/// Numbers the units, so that a difference counts the boundaries between two times, as H2 does.
int64_t ordinal(Instant time, const Unit& unit) {
  if (unit.months != 0) {
    const chrono::year_month_day date(chrono::floor<chrono::days>(time));
    const int64_t month = static_cast<unsigned>(date.month()) - 1;
    return (int64_t{static_cast<int>(date.year())} * 12 + month) / unit.months;
  }
  return (time - early_monday) / unit.length;
}

Instant start_of(Instant time, const Unit& unit) {
  const int64_t number = ordinal(time, unit);
  if (unit.months == 0) return early_monday + number * unit.length;
  return chrono::sys_days(chrono::year(0) / 1 / 1 + chrono::months(number * unit.months));
}

/// Registers a function that gives a timestamp: `std::optional<Instant> body(Arguments)`.
template <typename Body>
void add_timestamp_function(Connection& connection, std::string_view name, int count, Body body) {
  add_function(connection, name, count,
               [body, writer = TimestampWriter()](Arguments arguments) mutable {
                 const std::optional<Instant> time = body(arguments);
                 return time && has_timestamp(*time) ? Value(writer.write(*time)) : Value();
               });
}

}  // namespace

void check_time_unit(std::string_view unit) { find_unit(unit); }

void add_time_functions(Connection& connection) {
  add_timestamp_function(connection, "now", 0, [&](Arguments) { return connection.now(); });

  add_timestamp_function(connection, "ago", 1, [&](Arguments arguments) -> std::optional<Instant> {
    if (arguments[0].is_null()) return std::nullopt;
    return connection.now() - parse_duration(to_text(arguments[0]));
  });

  add_timestamp_function(connection, "dateadd", 3, [&](Arguments arguments) {
    const Unit& unit = find_unit(to_text(arguments[0]));
    const Value count = to_number(arguments[1]);
    const auto time = to_instant(arguments[2], connection.now());
    return time && !count.is_null() ? add(*time, count.real(), unit) : std::nullopt;
  });

  add_timestamp_function(connection, "date_trunc", 2, [&](Arguments arguments) {
    const Unit& unit = find_unit(to_text(arguments[0]));
    const auto time = to_instant(arguments[1], connection.now());
    return time ? std::optional(start_of(*time, unit)) : std::nullopt;
  });

  add_function(connection, "datediff", 3, [&](Arguments arguments) {
    const Unit& unit = find_unit(to_text(arguments[0]));
    const auto from = to_instant(arguments[1], connection.now());
    const auto to = to_instant(arguments[2], connection.now());
    return from && to ? Value(ordinal(*to, unit) - ordinal(*from, unit)) : Value();
  });
}

}  // namespace setsuna::sql
