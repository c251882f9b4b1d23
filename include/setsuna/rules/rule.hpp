#pragma once

#include <memory>
#include <string>
#include <vector>

#include "setsuna/base/counters.hpp"
#include "setsuna/base/printer.hpp"
#include "setsuna/rules/insight.hpp"
#include "setsuna/rules/settings.hpp"
#include "setsuna/rules/trigger.hpp"
#include "setsuna/sql/database.hpp"
#include "setsuna/state/store.hpp"

namespace setsuna {

/// How a stream's clock stands to the world's.
struct Pace {
  /// No record comes before this time.
  Instant next;
  /// The time of day, for a live stream, which may be behind it. Work that repeats is not done for
  /// times that have passed meanwhile.
  Instant present = Instant::min();
  /// For so long in all, no record could come because the input was held back.
  Duration held{};
  /// Of the process. No window has rows from before it.
  Instant started;
};

/// What a rule works with. All of it outlives the rule.
struct RuleContext {
  const Window& stream;
  sql::Database& database;
  Printer& printer;
  RuleCounters& counters;
  const Pace& pace;
  state::Store& store;
};

class Watch;

/// Tests a stream's records and watches its clock, and tells its actions of the events. Engine
/// thread only.
class Rule {
 public:
  /// Throws Error for a mistake in the settings.
  Rule(const Condition& condition, const AlertSettings& alert, const RuleContext& context);
  Rule(const Rule&) = delete;
  Rule& operator=(const Rule&) = delete;
  ~Rule();

  void add_action(std::unique_ptr<EventSink> action);

  [[nodiscard]] const std::string& name() const;
  /// Those of the stream that it names outside its queries.
  [[nodiscard]] Columns named_columns() const;
  /// Throws Error if a trigger compares with a size such as `100G`.
  void refuse_sizes() const;

  // When the stream has gained columns, call these before and after preparing the database. They
  // throw Error if one that is needed is not among them.
  void prepare_triggers();
  void prepare_key();

  /// Starts its clock, at the stream's present time, with the state that a rule of its name and
  /// its keys has left.
  void start();
  /// At its end: saves what changes too often to be saved each time.
  void save_counts();

  // See EventSink.
  void resume(const EventSink::Running& running);
  void retire(EventSink::Running& running);
  void suspend();

  /// The record is the newest that the stream has revealed.
  void test(Row record) {
    if (!passes(where_, "--where", record)) return;
    counters_.seen.bump();
    if (passes(triggers_, "-trigger Query", record)) {
      ask(record);
    } else if (keeps_state_) {
      miss(record);
    }
  }

  /// Whether it ever has something to do without a record.
  [[nodiscard]] bool has_timers() const { return keeps_state_; }
  /// When it next has something to do without a record; the end of time for never. Wake it after
  /// the records of that time, and before any later one or the release of the rows that it hides.
  [[nodiscard]] Instant due() const;
  /// Does what is due by the stream's present time.
  void wake();
  /// The clock has been set, and the streams have followed. What is due stays as far off.
  void follow_step(Duration step);

  [[nodiscard]] KeyStates key_states() const;
  /// Newest first.
  [[nodiscard]] const std::deque<PastEvent>& recent_events() const;

  /// Waits for the actions. Returns whether every query was answered and every event acted on.
  bool finish();
  /// Any thread may call it.
  void abandon(EventSink::Haste haste);

 private:
  struct Parts;

  bool passes(std::vector<Trigger>& triggers, std::string_view label, Row record) {
    for (Trigger& trigger : triggers) {
      if (printer_.debugging()) printer_.debug(record.time(), label, trigger.describe(record));
      if (!trigger.passes(record)) return false;
    }
    return true;
  }
  void ask(Row record);
  void miss(Row record);

  const Window& stream_;
  Printer& printer_;
  RuleCounters& counters_;
  std::vector<Trigger> where_;
  std::vector<Trigger> triggers_;
  std::unique_ptr<Parts> parts_;
  std::unique_ptr<Watch> watch_;
  bool keeps_state_ = false;
};

}  // namespace setsuna
