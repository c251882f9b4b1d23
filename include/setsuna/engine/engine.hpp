#pragma once

#include <optional>
#include <string>

#include "setsuna/engine/pipeline.hpp"

namespace setsuna {

/// Stores records and tests them, one at a time and in order. It has no thread and no clock of its
/// own, so the same batches always give the same events.
class Engine final : public BatchSink {
 public:
  /// Throws Error for any mistake in the pipeline that shows before there is input.
  Engine(const Pipeline& pipeline, Printer& printer);

  /// Throws Error if the rule does not fit the columns that the batch brings.
  void accept(Batch batch) override;

  /// When `idle` will next have memory to free.
  [[nodiscard]] std::optional<Instant> next_chore() const { return window_.next_release(); }
  /// Lets time pass without a record.
  void idle(Instant now);

  /// Waits for the actions. Returns whether every query was answered and every event acted on.
  bool finish() { return rule_.finish(); }
  /// The process is about to exit at once. Any thread may call it.
  void abandon() { rule_.abandon(); }

  /// The window's length, and how each query will run.
  [[nodiscard]] std::string explain() const;

 private:
  void fit_window(std::optional<Duration> chosen);
  void prepare();

  Printer& printer_;
  Window window_;
  sql::Database database_;
  Rule rule_;
  size_t prepared_columns_ = 0;
};

}  // namespace setsuna
