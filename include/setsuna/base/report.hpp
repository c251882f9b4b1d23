#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "setsuna/base/clock.hpp"

namespace setsuna {

/// Tells the operator something, on stderr or in the error log. Any thread may call it.
void report(std::string_view message);

/// Appends all later reports to a file, each with its time. Call it before threads start.
void report_to_file(const std::string& path);

/// Reports and faults that differ only in their numbers, or after their first line.
struct RecentReport {
  /// Of the last one, as is the text, which may be cut short.
  Instant time;
  int64_t count;
  std::string text;
};
/// Newest first, with the faults that were only counted.
std::vector<RecentReport> recent_reports();

/// A fault that may happen for every record. All are counted, the first few are reported, and
/// after that one a minute. Any thread may use it.
class RepeatedFault {
 public:
  /// `kind` names them in the plural, as in "failed scripts".
  explicit RepeatedFault(std::string kind) : kind_(std::move(kind)) {}

  void add(std::string_view message) { add_and_tell(message); }
  /// Returns whether it was reported.
  bool add_and_tell(std::string_view message);
  /// Reports the total, if some went unreported.
  void summarize() const;
  [[nodiscard]] int64_t count() const;

 private:
  std::string kind_;
  mutable std::mutex mutex_;
  int64_t count_ = 0;
  Duration last_report_{};
};

/// Something that fails and is tried again until it works. The start of each outage is reported, a
/// change of its cause, and its end, but no more often than a RepeatedFault. One thread at a time.
class Outages {
 public:
  explicit Outages(std::string kind) : failures_(std::move(kind)) {}

  void fail(const std::string& message) {
    if (message != told_ && failures_.add_and_tell(message)) told_ = message;
  }
  void succeed(std::string_view message) {
    if (!std::exchange(told_, "").empty()) report(message);
  }

 private:
  RepeatedFault failures_;
  std::string told_;
};

}  // namespace setsuna
