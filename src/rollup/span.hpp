#pragma once

#include <absl/time/time.h>

#include <string>

#include "setsuna/base/clock.hpp"
#include "setsuna/sql/spelling.hpp"

namespace setsuna {

/// `start <= time < end`.
struct Period {
  [[nodiscard]] bool holds(Instant time) const { return start <= time && time < end; }

  Instant start;
  Instant end;
};

/// A length of the calendar, by which time is cut into periods.
class Span {
 public:
  enum class Unit { second, minute, hour, day, week, month, year, none };

  /// Throws Error.
  Span(std::string_view text, sql::Spelling spelling);
  bool operator==(const Span&) const = default;

  /// Such as `5i`, `1month` or `none`.
  [[nodiscard]] std::string text() const;
  /// If not, all time is one period.
  [[nodiscard]] bool ends() const { return unit_ != Unit::none; }

  [[nodiscard]] Period period_of(Instant time, absl::TimeZone zone) const;
  /// A period's place in the calendar, such as 201605012021.
  [[nodiscard]] int64_t number_of(Instant start, absl::TimeZone zone) const;

 private:
  using Civil = absl::CivilSecond;

  /// On the wall clock: where the period starts that holds a time, and where the next one does.
  [[nodiscard]] std::pair<Civil, Civil> around(Civil time) const;
  [[nodiscard]] bool goes_on(const absl::TimeZone::CivilTransition& change) const;

  int64_t count_ = 1;
  Unit unit_ = Unit::none;
};

}  // namespace setsuna
