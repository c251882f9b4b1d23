#include "setsuna/base/report.hpp"

#include <absl/time/time.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <list>
#include <optional>

#include "setsuna/base/descriptor.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

constexpr int64_t always_reported = 10;
constexpr Duration report_interval = std::chrono::minutes(1);

std::optional<Descriptor>& error_log() {
  static std::optional<Descriptor> file;
  return file;
}

class Memory {
 public:
  void note(std::string_view message) {
    message = message.substr(0, longest_kept);
    std::string kind(message.substr(0, message.find('\n')));
    std::erase_if(kind, is_digit);
    const std::lock_guard lock(mutex_);
    auto known = std::ranges::find(reports_, kind, &Kept::first);
    if (known == reports_.end()) known = reports_.emplace(known, std::move(kind), RecentReport());
    known->second.time = wall_time();
    ++known->second.count;
    known->second.text = message;
    reports_.splice(reports_.begin(), reports_, known);
    if (reports_.size() > most_kept) reports_.pop_back();
  }

  std::vector<RecentReport> read() {
    const std::lock_guard lock(mutex_);
    std::vector<RecentReport> all;
    for (const auto& [kind, report] : reports_) all.push_back(report);
    return all;
  }

 private:
  static constexpr size_t most_kept = 50;
  static constexpr size_t longest_kept = 2000;
  using Kept = std::pair<std::string, RecentReport>;

  std::mutex mutex_;
  std::list<Kept> reports_;
};

/// It is never destroyed, as threads may report during the exit.
Memory& memory() {
  static auto* const only = new Memory();
  return *only;
}

void write_report(std::string_view message) {
  const std::string line = fmt::format("setsuna: {}\n", message);
  if (error_log()) {
    const std::string time = absl::FormatTime("%Y-%m-%d %H:%M:%E3S ", absl::FromChrono(wall_time()),
                                              absl::UTCTimeZone());
    if (write_all(error_log()->number(), time + line) == 0) return;
  }
  write_all(STDERR_FILENO, line);
}

}  // namespace

void report(std::string_view message) {
  memory().note(message);
  write_report(message);
}

std::vector<RecentReport> recent_reports() { return memory().read(); }

void report_to_file(const std::string& path) {
  error_log().emplace(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0640),
                      "cannot open " + path);
}

bool RepeatedFault::add_and_tell(std::string_view message) {
  memory().note(message);
  const std::lock_guard lock(mutex_);
  const Duration now = steady_time();
  if (++count_ <= always_reported) {
    write_report(message);
  } else if (now - last_report_ >= report_interval) {
    write_report(fmt::format("{}\n  {} {} so far", message, count_, kind_));
  } else {
    return false;
  }
  last_report_ = now;
  return true;
}

void RepeatedFault::summarize() const {
  const std::lock_guard lock(mutex_);
  if (count_ > always_reported) write_report(fmt::format("{} {} in all", count_, kind_));
}

int64_t RepeatedFault::count() const {
  const std::lock_guard lock(mutex_);
  return count_;
}

}  // namespace setsuna
