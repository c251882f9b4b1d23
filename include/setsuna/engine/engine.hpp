#pragma once

#include <optional>
#include <string>

#include "setsuna/engine/streams.hpp"

namespace setsuna {

/// Stores records and tests them, one at a time and in order. It has no thread and no clock of its
/// own, so the same batches always give the same events.
class Engine final : public BatchSink {
 public:
  /// Throws Error for any mistake that shows in the pipeline itself. It touches nothing outside,
  /// and the pipeline must outlive it.
  Engine(const Pipeline& pipeline, Printer& printer);

  /// The window's length, and how each query will run.
  [[nodiscard]] std::string explain() const;

  /// Finds the other processes' streams. Throws Error if the rule does not fit the columns known so
  /// far.
  void join(Instant now);
  /// Makes it ready for records, and known to other processes. `input` says where records come
  /// from.
  void start(Instant now, std::string input);

  /// Throws Error if the rule does not fit the columns that the batch brings.
  bool accept(Batch batch) override;
  /// Lets time pass without a record.
  void idle(Instant now);
  /// The input has ended, so no more records come at the stream's present time.
  void end_input();
  /// Once this time has passed, `idle` has something to do. The end of time for never.
  [[nodiscard]] Instant due() const { return rule_.due(); }
  /// For a live stream, before the next batch or idle time.
  void set_pace(Instant present, Duration held) {
    pace_.present = present;
    pace_.held = held;
  }

  /// Waits for the actions. Returns whether every query was answered and every event acted on.
  bool finish(Instant now);
  /// Any thread may call it.
  void abandon(EventSink::Haste haste) { rule_.abandon(haste); }

  [[nodiscard]] Counters& counters() const { return streams_.counters(); }

 private:
  void fit_windows();
  void keep_named_columns();
  void prepare();
  void start_clock(Instant now);
  void wake_before(Instant time);
  void test_records(const Batch& batch);
  void tell_of_awaited(Instant now);
  bool report_columns_that_never_came();
  void debug_input(Row record, const std::string* line);

  const Pipeline& pipeline_;
  Printer& printer_;
  FormatOutline format_;
  Streams streams_;
  sql::Database database_;
  Pace pace_;
  Rule rule_;
  /// Whether `-column` or a record has told the own stream's columns.
  bool knows_columns_;
  /// A replay's starts with its first record.
  bool clock_runs_ = false;
  /// The version of the streams that the rule is prepared for.
  int64_t prepared_version_ = 0;
  /// When to report the columns of a later table or record that have still not come.
  std::optional<Instant> awaited_until_;
};

}  // namespace setsuna
