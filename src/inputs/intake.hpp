#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>

#include "setsuna/base/counters.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/formats/format.hpp"

namespace setsuna {

/// The way into one stream, and what its senders have in common. Any thread may use it.
class Intake {
 public:
  Intake(const FormatSettings& settings, BatchSink& sink, InputCounters& counters)
      : sink_(sink), counters_(counters), to_skip_(settings.offset) {
    if (!settings.columns.names.empty())
      columns_ = std::make_shared<Columns>(settings.columns.names);
  }
  Intake(const Intake&) = delete;
  Intake& operator=(const Intake&) = delete;
  ~Intake() { refusals_.summarize(); }

  [[nodiscard]] BatchSink& sink() const { return sink_; }
  [[nodiscard]] InputCounters& counters() const { return counters_; }

  [[nodiscard]] bool is_skipping() const { return to_skip_.load(std::memory_order_relaxed) > 0; }
  /// How many of the next `records` fall to `-offset`.
  size_t skip(size_t records) {
    if (!is_skipping()) return 0;
    const auto wanted = static_cast<int64_t>(records);
    const int64_t skipped = std::clamp<int64_t>(to_skip_.fetch_sub(wanted), 0, wanted);
    counters_.skipped.add(skipped);
    return static_cast<size_t>(skipped);
  }

  /// The columns of the records that do not bring their own. The first such record fixes them, by
  /// `propose()`, unless `-column` has.
  template <typename Propose>
  std::shared_ptr<const Columns> fixed_columns(const Propose& propose) {
    const std::lock_guard lock(mutex_);
    if (!columns_) columns_ = propose();
    return columns_;
  }

  void refuse(int64_t records, const std::string& peer, std::string_view cause) {
    counters_.rejected.add(records);
    refusals_.add(fmt::format("refused a message from {}: {}", peer, cause));
  }

 private:
  BatchSink& sink_;
  InputCounters& counters_;
  std::atomic<int64_t> to_skip_;
  std::mutex mutex_;
  std::shared_ptr<const Columns> columns_;
  RepeatedFault refusals_{"refused messages"};
};

}  // namespace setsuna
