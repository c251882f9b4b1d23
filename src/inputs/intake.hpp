#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>

#include "setsuna/base/counters.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/inputs/inputs.hpp"

namespace setsuna {

/// The way in for one source's records, and what its senders have in common. Any thread may use it.
class Intake final : public BatchSink {
 public:
  Intake(const InputSettings& settings, InputSink& sink, InputCounters& counters);
  Intake(const Intake&) = delete;
  Intake& operator=(const Intake&) = delete;
  ~Intake() override;

  /// A batch with no tag gets the source's.
  bool accept(Batch batch) override;
  /// The same. See InputSink.
  bool deliver(Delivery delivery);
  [[nodiscard]] bool is_durable() const { return sink_.is_durable(); }
  [[nodiscard]] const std::string& tag() const { return tag_; }
  [[nodiscard]] InputCounters& counters() const { return counters_; }

  /// The format for one text of this source. `origin` says which that is.
  std::unique_ptr<Format> make_format(const FormatSettings& settings, const std::string& origin,
                                      const std::string& tag = "");

  [[nodiscard]] bool is_skipping() const { return to_skip_.load(std::memory_order_relaxed) > 0; }
  /// How many of the next `records` fall to `-offset`.
  size_t skip(size_t records);

  /// The columns of the records that do not bring their own. The first such record fixes them, by
  /// `propose()`, unless `-column` has.
  template <typename Propose>
  std::shared_ptr<const Columns> fixed_columns(const Propose& propose) {
    const std::lock_guard lock(mutex_);
    if (!columns_) columns_ = propose();
    return columns_;
  }

  /// For what the sender is told of, or what has no text to keep.
  void refuse(int64_t records, const std::string& peer, std::string_view cause);
  /// For datagrams that the system had no room for, if there were any.
  void count_lost(int64_t datagrams, const std::string& origin);
  /// For a bad record that its sender will not send again. It is passed on as such.
  void reject(const std::string& tag, std::string_view origin, std::string_view text,
              std::string_view cause);
  /// For a fault that is no record's.
  void complain(std::string_view message);

 private:
  void pass_on(const std::string& tag, std::string_view origin, std::string_view text,
               std::string_view cause);

  InputSink& sink_;
  InputCounters& counters_;
  bool is_routed_;
  std::string tag_;
  /// What its reports start with.
  std::string prefix_;
  std::atomic<int64_t> to_skip_;
  std::mutex mutex_;
  std::shared_ptr<const Columns> columns_;
  RepeatedFault refusals_{"refused messages"};
  RepeatedFault bad_records_{"bad records"};
  RepeatedFault faults_{"faults of a source"};
};

/// Where lines come from a file or a socket and nothing says how to split them, each is one field.
FormatSettings whole_lines_by_default(FormatSettings settings);

}  // namespace setsuna
