#pragma once

#include <absl/time/time.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "setsuna/formats/settings.hpp"

namespace setsuna {

/// Reads records' times, in their order: a time with no year or no date takes it from those before.
class TimeReader {
 public:
  /// Throws Error for a zone that does not exist.
  /// `by_table`: each set of columns counts its midnights for itself.
  TimeReader(const ReplaySettings& settings, bool by_table);

  /// Of the batch that the next times come from.
  void enter(const Batch& batch);

  /// Nothing if it cannot be read. `now` stands in for earlier times while there are none.
  std::optional<Instant> read(std::string_view text, Instant now);

 private:
  /// A time as a clock on the wall shows it, counted as if it were UTC.
  using Local = Instant;

  std::optional<Instant> parse(std::string_view text, Instant now);
  std::optional<Instant> by_format(std::string_view text, Instant now);
  [[nodiscard]] std::optional<Instant> by_timestamp(std::string_view text) const;
  [[nodiscard]] std::optional<Instant> by_month_name(std::string_view text, Instant now) const;
  [[nodiscard]] Instant in_zone(Local time) const;
  [[nodiscard]] std::optional<Instant> in_nearest_year(std::chrono::month_day date, Duration clock,
                                                       Instant now) const;
  Instant on_current_day(Duration clock, Instant now);

  std::optional<std::string> format_;
  absl::TimeZone zone_;
  bool by_table_;

  std::string last_text_;
  std::optional<Instant> last_;

  std::optional<std::chrono::sys_days> date_;
  /// The last bare clock of each table, and of the current one.
  std::map<Columns, std::optional<Local>> clocks_;
  std::optional<Local>* clock_ = nullptr;
};

}  // namespace setsuna
