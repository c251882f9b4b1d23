#pragma once

#include <chrono>

#include "setsuna/sql/query.hpp"

namespace setsuna::sql {

/// Says once if scans leave the engine no time to spare, which is when records queue up.
class ScanWatch {
 public:
  using Clock = std::chrono::steady_clock;

  /// A scan by this query has just ended.
  void note(const QuerySpec& query, Clock::time_point began);

 private:
  bool told_ = false;
  /// Of the stretch of time that is being judged.
  Clock::time_point start_;
  Clock::duration scanning_{};
  int scans_ = 0;
};

}  // namespace setsuna::sql
