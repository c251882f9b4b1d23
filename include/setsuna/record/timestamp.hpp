#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "setsuna/base/clock.hpp"
#include "setsuna/record/value.hpp"

namespace setsuna {

struct Timestamp {
  /// As its clock showed it, counted as if it were UTC.
  Instant local;
  /// From UTC, if it names one.
  std::optional<Duration> offset;
};

/// Reads a text that is wholly `YYYY-MM-DD[ HH:MM[:SS[.fraction]][zone]]`, with a space or a `T`,
/// to the millisecond. The date may have slashes.
std::optional<Timestamp> read_timestamp(std::string_view text);

/// The same, in UTC if it names no zone.
inline std::optional<Instant> parse_timestamp(std::string_view text) {
  const auto time = read_timestamp(text);
  return time ? std::optional(time->local - time->offset.value_or(Duration())) : std::nullopt;
}

/// Whether a time lies in the years 0 to 9999, which a timestamp can spell.
bool has_timestamp(Instant time);

/// A number of milliseconds, if times could be that far apart.
std::optional<Duration> checked_span(double milliseconds);

/// A timestamp, or epoch seconds.
std::optional<Instant> to_instant(Value value);

/// A whole number where the time allows it.
Value epoch_seconds(Instant time);

/// Writes times as `2027-01-02 09:13:20.696`, in UTC. Neighbouring rows mostly share their time,
/// so it remembers the last one.
class TimestampWriter {
 public:
  /// The text lasts until the next call.
  std::string_view write(Instant time) {
    if (time != time_) spell(time);
    return {text_.data(), text_.size()};
  }

 private:
  void spell(Instant time);

  Instant time_ = Instant::min();
  std::array<char, 23> text_{};
};

}  // namespace setsuna
