#include "span.hpp"

#include <absl/strings/numbers.h>

#include <array>

#include "setsuna/base/error.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/zone.hpp"

namespace setsuna {
namespace {

using Unit = Span::Unit;

constexpr int64_t minute = 60;
constexpr int64_t hour = 60 * minute;
constexpr int64_t day = 24 * hour;

struct UnitKind {
  /// The first is how we write it.
  std::string_view names;
  /// Of those shorter than a day.
  int64_t seconds;
  int64_t most;
  std::string_view number_format;
};

/// By Unit.
constexpr std::array units{
    UnitKind{"s sec secs second seconds", 1, day, "%Y%m%d%H%M%S"},
    UnitKind{"i m min mins minute minutes", minute, day / minute, "%Y%m%d%H%M"},
    UnitKind{"h hour hours", hour, day / hour, "%Y%m%d%H"},
    UnitKind{"d day days", 0, 366, "%Y%j"},
    UnitKind{"w week weeks", 0, 53, "%G%V"},
    UnitKind{"month months", 0, 12, "%Y%m"},
    UnitKind{"y year years", 0, 1000, "%Y"},
    UnitKind{"none -", 0, 1, "0"}};

const UnitKind& kind_of(Unit unit) { return units.at(static_cast<size_t>(unit)); }

Unit read_unit(std::string_view name, sql::Spelling spelling) {
  if (name == "m" && spelling == sql::Spelling::easy_total) return Unit::month;
  if (name == "m")
    throw Error("m is months to EasyTotal, and minutes elsewhere\n  write min or month");
  const auto* kind = std::ranges::find_if(units, [&](const UnitKind& each) {
    return std::ranges::count(split(each.names, " "), lower_ascii(name)) > 0;
  });
  if (kind == units.end())
    throw Error("its unit must be s, min, h, d, w, month or y, or it is none");
  return static_cast<Unit>(kind - units.begin());
}

/// Cuts `[first, last)` into steps, of which the last may be short.
template <typename Civil>
std::pair<absl::CivilSecond, absl::CivilSecond> step_around(Civil time, Civil first, Civil last,
                                                            int64_t step) {
  const Civil start = first + (time - first) / step * step;
  return {start, std::min(start + step, last)};
}

/// The Monday of a year's first week, by ISO 8601.
absl::CivilDay first_monday(absl::CivilYear year) {
  return absl::PrevWeekday(absl::CivilDay(year) + 4, absl::Weekday::monday);
}

}  // namespace

Span::Span(std::string_view text, sql::Spelling spelling) {
  at_place(fmt::format("GROUP TIME {}", excerpt(text)), [&] {
    const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    unit_ = read_unit(trim(text.substr(digits)), spelling);
    const int64_t most = kind_of(unit_).most;
    if (digits > 0 && (!absl::SimpleAtoi(std::string(text.substr(0, digits)), &count_) ||
                       count_ < 1 || count_ > most))
      throw Error("it can be from 1 to {} of that unit; a longer span needs a larger one", most);
  });
}

std::string Span::text() const {
  return (ends() ? std::to_string(count_) : "") + split(kind_of(unit_).names, " ").front();
}

std::pair<Span::Civil, Span::Civil> Span::around(Civil time) const {
  if (const int64_t length = count_ * kind_of(unit_).seconds; length > 0) {
    const int64_t whole = length <= minute ? minute : length <= hour ? hour : day;
    const Civil midnight = absl::CivilDay(time);
    const Civil first = midnight + (time - midnight) / whole * whole;
    return step_around(time, first, first + whole, length);
  }
  const absl::CivilDay date(time);
  absl::CivilYear year(time);
  if (unit_ == Unit::day) return step_around<absl::CivilDay>(date, year, year + 1, count_);
  if (unit_ == Unit::month)
    return step_around<absl::CivilMonth>(absl::CivilMonth(time), year, year + 1, count_);
  if (unit_ == Unit::year)
    return step_around(year, absl::CivilYear(-count_), year + count_, count_);
  if (date < first_monday(year)) --year;
  if (date >= first_monday(year + 1)) ++year;
  return step_around(date, first_monday(year), first_monday(year + 1), 7 * count_);
}

/// Whether a period lasts through a change of the clocks. An hour that comes again is a new one.
bool Span::goes_on(const absl::TimeZone::CivilTransition& change) const {
  const Civil start = around(change.to).first;
  return start == around(change.from - 1).first && (start != change.to || unit_ >= Unit::day);
}

Period Span::period_of(Instant time, absl::TimeZone zone) const {
  if (!ends()) return {Instant::min(), Instant::max()};
  const absl::Time second = to_absl(std::chrono::floor<std::chrono::seconds>(time));
  const Civil shown = zone.At(second).cs;
  const auto [first, last] = around(shown);
  absl::Time start = second - absl::Seconds(shown - first);
  absl::Time end = second + absl::Seconds(last - shown);

  absl::TimeZone::CivilTransition change;
  for (absl::Time from = second + absl::Seconds(1); zone.PrevTransition(from, &change);) {
    from = zone.At(change.to).trans;
    if (from < start) break;
    start = goes_on(change) ? from - absl::Seconds(change.from - first) : from;
    if (start == from) break;
  }
  for (absl::Time from = second; zone.NextTransition(from, &change);) {
    from = zone.At(change.to).trans;
    if (from > end) break;
    end = goes_on(change) ? from + absl::Seconds(last - change.to) : from;
    if (end == from) break;
  }
  return {to_instant(start), to_instant(end)};
}

int64_t Span::number_of(Instant start, absl::TimeZone zone) const {
  if (!ends()) return 0;
  const absl::TimeZone utc = absl::UTCTimeZone();
  const absl::Time first = absl::FromCivil(around(zone.At(to_absl(start)).cs).first, utc);
  return std::stoll(absl::FormatTime(std::string(kind_of(unit_).number_format), first, utc));
}

}  // namespace setsuna
