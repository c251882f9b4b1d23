#include "setsuna/base/report.hpp"

#include <absl/time/time.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <optional>

#include "setsuna/base/descriptor.hpp"

namespace setsuna {
namespace {

constexpr int64_t always_reported = 10;
constexpr Duration report_interval = std::chrono::minutes(1);

std::optional<Descriptor>& error_log() {
  static std::optional<Descriptor> file;
  return file;
}

}  // namespace

void report(std::string_view message) {
  const std::string line = fmt::format("setsuna: {}\n", message);
  if (error_log()) {
    const std::string time = absl::FormatTime("%Y-%m-%d %H:%M:%E3S ", absl::FromChrono(wall_time()),
                                              absl::UTCTimeZone());
    if (write_all(error_log()->number(), time + line) == 0) return;
  }
  write_all(STDERR_FILENO, line);
}

void report_to_file(const std::string& path) {
  error_log().emplace(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0640),
                      "cannot open " + path);
}

bool RepeatedFault::add_and_tell(std::string_view message) {
  const std::lock_guard lock(mutex_);
  const Duration now = steady_time();
  if (++count_ <= always_reported) {
    report(message);
  } else if (now - last_report_ >= report_interval) {
    report(fmt::format("{}\n  {} {} so far", message, count_, kind_));
  } else {
    return false;
  }
  last_report_ = now;
  return true;
}

void RepeatedFault::summarize() const {
  const std::lock_guard lock(mutex_);
  if (count_ > always_reported) report(fmt::format("{} {} in all", count_, kind_));
}

int64_t RepeatedFault::count() const {
  const std::lock_guard lock(mutex_);
  return count_;
}

}  // namespace setsuna
