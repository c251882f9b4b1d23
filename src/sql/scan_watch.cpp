#include "scan_watch.hpp"

#include "setsuna/base/report.hpp"

namespace setsuna::sql {
namespace {

constexpr std::chrono::seconds least_stretch{2};
/// One slow scan now and then, as on a timer, leaves time to catch up.
constexpr int least_scans = 3;
constexpr double busy_share = 0.8;

}  // namespace

void ScanWatch::note(const QuerySpec& query, Clock::time_point began) {
  if (told_) return;
  const Clock::time_point now = Clock::now();
  if (scans_++ == 0) start_ = began;
  scanning_ += now - began;
  if (now - start_ < least_stretch || scans_ < least_scans) return;
  told_ = scanning_ > (now - start_) * busy_share;
  scanning_ = {};
  scans_ = 0;
  if (!told_) return;
  report(fmt::format(
      "{}: the rule is falling behind its input, as this query reads many rows each time\n  {}\n  "
      "--explain shows which part does, and why; a -trigger or a shorter -atime spares it work",
      query.origin, query.text));
}

}  // namespace setsuna::sql
