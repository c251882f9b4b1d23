#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "setsuna/base/clock.hpp"
#include "text_cursor.hpp"

/// Clocks and dates as tools print them.
namespace setsuna {

/// From 1, of `Jan` to `Dec`.
std::optional<unsigned> month_number(std::string_view name);

/// Takes `13:00:02`, `13:00:02.5`, `01:00:02 PM`, `13時00分02秒` or the like, and the blanks after
/// it. Gives the time since midnight, or nothing and takes nothing.
std::optional<Duration> take_clock(TextCursor& text);

/// `HH:MM:SS`, in `scratch`.
std::string_view spell_clock(Duration clock, std::string& scratch);

/// `2027-01-02`, `2027年01月02日`, `02.01.2027` or `01/02/27`. With slashes the month is first,
/// unless it cannot be.
std::optional<std::chrono::sys_days> read_date(std::string_view text);

}  // namespace setsuna
