#pragma once

#include <deque>

#include "setsuna/routing/steps.hpp"
#include "standing_rule.hpp"

namespace setsuna {

/// Events and rows on their way back to the router.
struct Produce {
  Batch batch;
  Lineage lineage;
  /// Its rule has acted on it.
  bool is_used;
};

/// A stream that this process writes, with its rules: it stores records and tests them, one at a
/// time and in order. Engine thread only.
class RuledStream final : public Keeper {
 public:
  /// All of it outlives the stream.
  struct Surroundings {
    Printer& printer;
    std::deque<Produce>& produce;
    /// Wakes every rule of the process that is due before a time.
    std::function<void(Instant)> wake_before;
    /// Has every rule that reads a stream let go of its hidden rows, and then frees those.
    std::function<void(Stream&)> release;
    bool in_daemon;
    bool replays;
  };

  RuledStream(const StreamSettings& settings, std::shared_ptr<Stream> own,
              Surroundings surroundings);

  void add(std::shared_ptr<StandingRule> rule);
  [[nodiscard]] const std::vector<std::shared_ptr<StandingRule>>& rules() const { return rules_; }
  [[nodiscard]] Stream& own() const { return *own_; }
  [[nodiscard]] const std::string& name() const override { return own_->window().name(); }

  /// Fits the rules to the columns known so far. Throws Error if a one-liner's does not fit.
  void prepare();
  /// Starts the clocks of the rules that are new.
  void start(Instant now);
  /// Throws as `prepare` does.
  bool keep(const Batch& batch, const Lineage& lineage) override;

  /// When a rule next has something to do without a record.
  [[nodiscard]] Instant due() const;
  /// Has that done.
  void wake();
  /// Reports the columns that have been missing for a while.
  void tell_of_awaited(Instant now);
  /// Whether a column that never came is a failure. A key that a log of objects never had is none.
  [[nodiscard]] bool needs_its_columns() const { return keys_ != Keys::free; }

 private:
  void prepare(StandingRule& rule);
  void prepare_for(const Batch& batch, bool is_first);
  void advance_others(Instant now);
  void test_records(const Batch& batch);
  void debug_input(Row record, const std::string* line) const;
  void pass_events_on(const Lineage& lineage);

  std::shared_ptr<Stream> own_;
  Surroundings surroundings_;
  Keys keys_;
  /// Whether a column that the first record lacks may yet come.
  bool is_patient_;
  bool is_served_;
  /// Whether `-column` or a record has told its columns.
  bool knows_columns_;
  std::vector<std::shared_ptr<StandingRule>> rules_;
  /// Those that its rules read.
  std::vector<Stream*> others_;
  bool has_timers_ = false;
  /// When to report the columns of a later table or record that have still not come.
  std::optional<Instant> awaited_until_;
};

}  // namespace setsuna
