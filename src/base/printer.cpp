#include "setsuna/base/printer.hpp"

#include <absl/time/time.h>
#include <fmt/core.h>

#include "setsuna/base/letters.hpp"

namespace setsuna {

void Printer::debug(Instant time, std::string_view label, std::string_view text) {
  if (!debugging()) return;
  static const absl::TimeZone zone = absl::LocalTimeZone();
  const std::string date =
      absl::FormatTime("%a %b %d %H:%M:%S %Z %Y", absl::FromChrono(time), zone);
  pending_ += fmt::format("Debug : {} - - {}=[{}]\n", date, label, printable(text, "\t\n"));
  // A script that this line announces writes to the same place.
  flush();
}

void Printer::flush() {
  if (pending_.empty()) return;
  write_(pending_);
  pending_.clear();
}

}  // namespace setsuna
