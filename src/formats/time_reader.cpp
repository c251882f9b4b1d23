#include "setsuna/formats/time_reader.hpp"

#include <absl/strings/str_replace.h>

#include <cmath>

#include "calendar.hpp"
#include "setsuna/record/timestamp.hpp"
#include "setsuna/record/zone.hpp"

namespace setsuna {
namespace {

namespace chrono = std::chrono;
using namespace std::chrono_literals;

/// A bare clock that goes back further than a change from summer time has passed midnight.
constexpr Duration longest_step_back = 2h;

/// `20270102` or `20270102091320`, which as counts would be in 1970 and 2612.
std::optional<Instant> read_packed(std::string_view text, absl::TimeZone zone) {
  const bool fits = (text.size() == 8 || text.size() == 14) && text.starts_with("20");
  absl::Time time;
  if (!fits ||
      !absl::ParseTime("%E4Y%m%d%H%M%S", fmt::format("{:0<14}", text), zone, &time, nullptr))
    return std::nullopt;
  return to_instant(time);
}

/// Seconds, milliseconds, microseconds or nanoseconds: whichever gives a time before the year 5138.
std::optional<Instant> read_epoch(std::string_view text) {
  if (!is_json_number(text) || text[0] == '-') return std::nullopt;
  const Value count = first_number(text);
  int64_t per_second = 1;
  while (per_second < 1'000'000'000 && count.real() >= 1e11 * static_cast<double>(per_second))
    per_second *= 1000;
  if (count.real() >= 1e20) return std::nullopt;
  if (count.is_integer() && per_second > 1)
    return Instant(Duration(count.integer() / (per_second / 1000)));
  return Instant(Duration(std::llround(count.real() * 1000 / static_cast<double>(per_second))));
}

}  // namespace

TimeReader::TimeReader(const ReplaySettings& settings, bool by_table)
    : format_(settings.format),
      zone_(at_place("--timezone", [&] { return find_zone_or_local(settings.zone); })),
      by_table_(by_table) {
  if (format_) absl::StrReplaceAll({{"%%", "%%"}, {"%f", "%E*f"}}, &*format_);
}

void TimeReader::enter(const Batch& batch) {
  constexpr size_t most_tables = 1000;
  if (std::exchange(date_, batch.date) != batch.date || clocks_.size() > most_tables)
    clocks_.clear();
  clock_ = &clocks_[by_table_ ? *batch.columns : Columns()];
  last_text_.clear();
}

std::optional<Instant> TimeReader::read(std::string_view text, Instant now) {
  text = trim(text);
  if (text.empty()) return std::nullopt;
  if (text == last_text_) return last_;
  const auto time = format_ ? by_format(text, now) : parse(text, now);
  if (!time || !has_timestamp(*time)) return std::nullopt;
  last_text_ = text;
  return last_ = time;
}

std::optional<Instant> TimeReader::parse(std::string_view text, Instant now) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  if (const auto time = by_timestamp(text)) return time;
  if (const auto time = read_packed(text, zone_)) return time;
  if (const auto time = read_epoch(text)) return time;
  TextCursor rest(text);
  if (const auto clock = take_clock(rest))
    return rest.at_end() ? std::optional(on_current_day(*clock, now)) : std::nullopt;
  return by_month_name(text, now);
}

std::optional<Instant> TimeReader::by_timestamp(std::string_view text) const {
  const auto time = read_timestamp(text);
  if (!time) return std::nullopt;
  return time->offset ? time->local - *time->offset : in_zone(time->local);
}

/// `17/May/2015:10:05:03 +0000`, or `Oct 11 22:14:15`.
std::optional<Instant> TimeReader::by_month_name(std::string_view text, Instant now) const {
  TextCursor rest(text);
  if (const auto month = month_number(rest.take(3))) {
    rest.skip_blanks();
    const std::string_view day = rest.word();
    const auto clock = take_clock(rest);
    if (!clock || !rest.at_end() || !is_digits(day) || day.size() > 2) return std::nullopt;
    return in_nearest_year(chrono::month(*month) / static_cast<int>(first_number(day).integer()),
                           *clock, now);
  }
  rest = TextCursor(text);
  const std::string_view day = rest.until("/");
  const auto month = month_number(rest.until("/"));
  const std::string_view year = rest.until(":");
  if (!month) return std::nullopt;
  return by_timestamp(fmt::format("{}-{:02}-{:0>2} {}", year, *month, day, rest.rest()));
}

std::optional<Instant> TimeReader::by_format(std::string_view text, Instant now) {
  const auto has = [&](std::initializer_list<std::string_view> codes) {
    return std::ranges::any_of(
        codes, [&](std::string_view code) { return format_->find(code) != std::string::npos; });
  };
  absl::Time time;
  if (has({"%Y", "%y", "%F", "%D", "%s", "%c", "%E4Y"})) {
    if (!absl::ParseTime(*format_, std::string(text), zone_, &time, nullptr)) return std::nullopt;
    return to_instant(time);
  }
  // In a leap year, so that every day exists.
  if (!absl::ParseTime("%Y " + *format_, "2000 " + std::string(text), &time, nullptr))
    return std::nullopt;
  const auto day = chrono::floor<chrono::days>(to_instant(time));
  const chrono::year_month_day date(day);
  const Duration clock = to_instant(time) - day;
  return has({"%d", "%e"}) ? in_nearest_year(date.month() / date.day(), clock, now)
                           : on_current_day(clock, now);
}

/// An hour that comes twice is taken as the one nearer to the last time.
Instant TimeReader::in_zone(Local time) const {
  const auto second = chrono::floor<chrono::seconds>(time);
  const absl::TimeZone::TimeInfo found =
      zone_.At(absl::CivilSecond() + second.time_since_epoch().count());
  const Instant first = to_instant(found.pre) + (time - second);
  const Instant again = to_instant(found.post) + (time - second);
  const bool repeated = found.kind == absl::TimeZone::TimeInfo::REPEATED;
  return repeated && last_ && chrono::abs(again - *last_) < chrono::abs(first - *last_) ? again
                                                                                        : first;
}

std::optional<Instant> TimeReader::in_nearest_year(chrono::month_day date, Duration clock,
                                                   Instant now) const {
  const Instant near = last_.value_or(now);
  const chrono::year year = chrono::year_month_day(chrono::floor<chrono::days>(near)).year();
  std::optional<Local> nearest;
  // February 29 may be some years back.
  for (int step = 1; step >= -1 || (!nearest && step > -8); --step) {
    const chrono::year_month_day candidate = (year + chrono::years(step)) / date;
    const Local time = chrono::sys_days(candidate) + clock;
    if (candidate.ok() && (!nearest || chrono::abs(time - near) < chrono::abs(*nearest - near)))
      nearest = time;
  }
  return nearest ? std::optional(in_zone(*nearest)) : std::nullopt;
}

Instant TimeReader::on_current_day(Duration clock, Instant now) {
  if (!*clock_) {
    const Local today = now + chrono::seconds(zone_.At(to_absl(now)).offset);
    *clock_ = date_.value_or(chrono::floor<chrono::days>(today)) + clock;
  }
  Local time = chrono::floor<chrono::days>(**clock_) + clock;
  if (time < **clock_ - longest_step_back) time += 24h;
  if (time > **clock_ + 24h - longest_step_back) time -= 24h;
  *clock_ = time;
  return in_zone(time);
}

}  // namespace setsuna
