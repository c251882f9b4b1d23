#include "setsuna/record/timestamp.hpp"

#include <cmath>

#include "setsuna/base/text.hpp"
#include "setsuna/record/number.hpp"

namespace setsuna {
namespace {

namespace chrono = std::chrono;

/// Takes pieces off the front of a text, and remembers whether any was missing.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool skip(char mark) {
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  void expect(char mark) { valid_ &= skip(mark); }

  [[nodiscard]] bool at_digit() const { return !rest_.empty() && is_digit(rest_.front()); }

  int number(int digits, int most) {
    int value = 0;
    for (; digits > 0 && at_digit(); --digits, rest_.remove_prefix(1)) {
      value = value * 10 + (rest_.front() - '0');
    }
    valid_ &= digits == 0 && value <= most;
    return value;
  }

  [[nodiscard]] bool finished() const { return valid_ && rest_.empty(); }

 private:
  std::string_view rest_;
  bool valid_ = true;
};

Duration read_clock(Scanner& scanner) {
  Duration time = chrono::hours(scanner.number(2, 23));
  scanner.expect(':');
  time += chrono::minutes(scanner.number(2, 59));
  if (!scanner.skip(':')) return time;
  time += chrono::seconds(scanner.number(2, 60));
  if (scanner.skip('.') || scanner.skip(',')) {
    for (int weight = 100; scanner.at_digit(); weight /= 10) {
      time += Duration(weight * scanner.number(1, 9));
    }
  }
  return time;
}

std::optional<Duration> read_zone(Scanner& scanner) {
  scanner.skip(' ');
  const bool west = scanner.skip('-');
  if (!west && !scanner.skip('+')) {
    const bool utc =
        scanner.skip('Z') || (scanner.skip('U') && scanner.skip('T') && scanner.skip('C'));
    return utc ? std::optional(Duration()) : std::nullopt;
  }
  Duration offset = chrono::hours(scanner.number(2, 23));
  if (scanner.skip(':') || scanner.at_digit()) offset += chrono::minutes(scanner.number(2, 59));
  return west ? -offset : offset;
}

}  // namespace

std::optional<Timestamp> read_timestamp(std::string_view text) {
  if (text.size() < 10 || (text[4] != '-' && text[4] != '/')) return std::nullopt;
  Scanner scanner(text);
  const chrono::year year(scanner.number(4, 9999));
  scanner.expect(text[4]);
  const int month = scanner.number(2, 12);
  scanner.expect(text[4]);
  const chrono::year_month_day date = year / month / scanner.number(2, 31);
  if (!date.ok()) return std::nullopt;

  Timestamp time{chrono::sys_days(date)};
  if (scanner.skip(' ') || scanner.skip('T')) {
    time.local += read_clock(scanner);
    time.offset = read_zone(scanner);
  }
  return scanner.finished() ? std::optional(time) : std::nullopt;
}

bool has_timestamp(Instant time) {
  return time >= chrono::sys_days(chrono::year(0) / 1 / 1) &&
         time < chrono::sys_days(chrono::year(10'000) / 1 / 1);
}

std::optional<Duration> checked_span(double milliseconds) {
  if (std::abs(milliseconds) > 1e15) return std::nullopt;
  return Duration(std::llround(milliseconds));
}

std::optional<Instant> to_instant(Value value) {
  if (value.is_text()) {
    if (const auto time = parse_timestamp(value.text())) return time;
    value = quantity(value.text());
  }
  const auto span = value.is_null() ? std::nullopt : checked_span(value.real() * 1000);
  return span && has_timestamp(Instant(*span)) ? std::optional(Instant(*span)) : std::nullopt;
}

Value epoch_seconds(Instant time) {
  const int64_t milliseconds = time.time_since_epoch().count();
  return milliseconds % 1000 == 0 ? Value(milliseconds / 1000)
                                  : Value(static_cast<double>(milliseconds) / 1000);
}

void TimestampWriter::spell(Instant time) {
  assert(has_timestamp(time));
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(time - day);
  size_t at = 0;
  const auto put = [&](int64_t number, size_t digits, char then) {
    for (size_t i = digits; i-- > 0; number /= 10)
      text_[at + i] = static_cast<char>('0' + number % 10);
    at += digits;
    if (then != '\0') text_[at++] = then;
  };
  put(static_cast<int>(date.year()), 4, '-');
  put(static_cast<unsigned>(date.month()), 2, '-');
  put(static_cast<unsigned>(date.day()), 2, ' ');
  put(clock.hours().count(), 2, ':');
  put(clock.minutes().count(), 2, ':');
  put(clock.seconds().count(), 2, '.');
  put(clock.subseconds().count(), 3, '\0');
  time_ = time;
}

}  // namespace setsuna
