#pragma once

#include <memory>
#include <string>

#include "setsuna/engine/pipeline.hpp"

namespace setsuna {

struct CardedPart;
struct Exhibit;
class Ledger;
class Pool;
class Rollup;
class Source;
struct Wiring;

/// Routes batches to streams and outputs, one at a time and in order. It has no thread and no clock
/// of its own, so the same batches always give the same events.
class Engine final : public BatchSink {
 public:
  /// Throws Error for all the mistakes that show in the pipeline itself, and for those that were
  /// found on the way to it. It changes nothing outside.
  Engine(const Pipeline& pipeline, Printer& printer, Mistakes mistakes = {});
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() override;

  /// Each window's length, and how each query will run.
  [[nodiscard]] std::string explain() const;
  /// The streams that its queries name and that it does not write.
  [[nodiscard]] std::vector<std::string> foreign_streams() const;

  /// Finds the other processes' streams. Throws Error if a rule does not fit the columns known so
  /// far.
  void join(Instant now);
  /// Before the start: gives each rollup a pool, by its name, as it is opened.
  void set_pools(std::function<std::shared_ptr<Pool>(const std::string&)> join_pool);
  /// Makes it ready for records, and known to other processes. Its sources have been opened.
  void start(Instant now);

  /// Throws Error if a one-liner's rule does not fit the columns that the batch brings.
  void accept(const Source& source, Batch batch);
  /// The same, from its first source.
  bool accept(Batch batch) override;
  /// Between deliveries: wakes the rollups, has the ledger commit if that is due, and tells of
  /// buffers that fill up.
  void save(bool is_idle);
  /// The same, whether it is due or not. Returns whether that has worked.
  bool save_now();
  /// Lets time pass without a record.
  void idle(Instant now);
  /// The input has ended, so no more records come at the present time.
  void end_input();
  /// Once this time has passed, `idle` has something to do. The end of time for never.
  [[nodiscard]] Instant due() const;
  /// For live streams, before the next batch or idle time. See Pace.
  void set_pace(Instant present, Duration held);
  /// The clock of live streams has been set. Rows keep their ages, and what is due stays as far
  /// off.
  void follow_step(Duration step);
  /// Whether its sources have to wait, for room in a buffer or in memory. Throws Error if they
  /// cannot.
  bool is_full();

  /// Waits for the actions and the outputs. Returns whether every query was answered, every event
  /// acted on and every record saved.
  bool finish(Instant now);
  /// Any thread may call it.
  void abandon(EventSink::Haste haste);

  [[nodiscard]] Instant started() const;
  /// On the streams' clock, or else the time of the start.
  [[nodiscard]] Instant now() const;
  [[nodiscard]] std::vector<Rollup*> rollups() const;
  /// It has started.
  [[nodiscard]] Exhibit exhibit() const;
  [[nodiscard]] Wiring& wiring() const;
  [[nodiscard]] Ledger& ledger() const;
  /// The first half of a reload, which changes nothing. Throws as the constructor does.
  std::unique_ptr<Wiring> plan(const Pipeline& pipeline, Mistakes mistakes);
  /// The second. The sources that it drops have ended, and all their batches have been accepted.
  void switch_to(std::unique_ptr<Wiring> next, Instant now);

 private:
  struct Parts;

  void apply_wiring();
  void resume_actions();
  void start_clock(Instant now);
  [[nodiscard]] Instant rules_due() const;
  void wake_before(Instant time);
  void route_produce();
  void review_buffers();
  void tidy(Instant now);
  [[nodiscard]] std::vector<CardedPart> carded_parts() const;
  void show_notices();

  std::unique_ptr<Parts> parts_;
};

}  // namespace setsuna
