#pragma once

#include <functional>

#include "setsuna/base/counters.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/record/batch_editor.hpp"
#include "setsuna/rollup/pool.hpp"
#include "setsuna/rollup/task_list.hpp"
#include "setsuna/routing/steps.hpp"
#include "setsuna/state/log.hpp"

namespace setsuna {

class PoolMember;
class RecordTimes;
class TaskOrders;
struct Bucket;
struct Miss;

/// Totals the records that go by, for each of its tasks, and makes rows of the totals. Engine
/// thread only.
///
/// Each batch that it counts goes into its log. Now and then it puts the totals that have changed
/// into notes, and cuts the log. All but `keep` must be called between deliveries, and the rows
/// that they send must be routed before the next commit.
///
/// With a pool, its totals are only this node's share, and its rows are those that it merges for
/// all.
class Rollup final : public Keeper {
 public:
  /// Takes rows, and bad records for those that it could not count.
  using Send = std::function<void(Batch, const Lineage&)>;

  /// What comes after a close.
  enum class Sequel { exit, successor, nothing };

  /// Its name starts with this, and is the owner of its notes.
  static constexpr std::string_view notes_owner = "<rollup";
  /// Reports, once, that notes have lost their rollup.
  static void tell_of_absence(const std::string& name, const state::Notebook& notebook);

  /// Notes what is wrong with its statements. It changes nothing outside.
  Rollup(RollupSettings settings, Send send, RollupCounters& counters, Mistakes& mistakes);
  Rollup(const Rollup&) = delete;
  Rollup& operator=(const Rollup&) = delete;
  ~Rollup() override;

  /// `<rollup name>`.
  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] const RollupSettings& settings() const { return settings_; }
  [[nodiscard]] const RollupCounters& counters() const { return counters_; }

  // Each throws Error. It goes on where one of its name has left off, or else keeps nothing for
  // later.
  void open(state::Store& store, state::Log& log, std::shared_ptr<Pool> pool, Instant now);
  void open(Instant now);
  [[nodiscard]] bool is_open() const { return tasks_.has_value(); }

  bool keep(const Batch& batch, const Lineage& lineage) override;

  /// When it next has rows to send, or totals to put away.
  [[nodiscard]] Instant due() const;
  void wake(Instant now);
  /// The clock has been set.
  void follow_step(Duration step) { setsuna::follow_step(next_flush_, step); }
  /// Sends what should not wait, and saves the rest. Returns whether there was any.
  bool close(Instant now, Sequel sequel);

  // See PoolMember. These follow each of the others.
  [[nodiscard]] bool has_pool() const { return member_ != nullptr; }
  [[nodiscard]] bool awaits_commit() const;
  void committed();
  /// Before its first record: waits for the tasks of the other nodes, until a time on the steady
  /// clock.
  void learn_tasks(Instant now, Duration deadline);
  void set_room(bool has_room);

  [[nodiscard]] TaskList& tasks() { return *tasks_; }
  /// See TaskList. Without a name, it keeps the one that it has.
  TaskList::Entry& add(std::string_view sql, sql::Spelling spelling, const std::string* name,
                       Instant now);
  void set_state(TaskList::Entry& entry, TaskList::Entry::State state, Instant now);
  static std::string save_names(const TaskList::Entry& entry);
  /// A few hundred at most: those that are yet to be sent, as they stand, and then those that it
  /// has sent last. A row's latest version comes first. With a pool there are only the latter.
  [[nodiscard]] std::vector<Batch> latest_rows(const TaskList::Entry& entry, Instant now) const;

 private:
  using Choose = std::function<bool(const Task&, const Bucket&)>;
  enum class Flush { usual, last };

  void start(Instant now);
  void load();
  void replay(Instant now);
  void take_fixed_tasks(Instant now);
  void remove(TaskList::Entry& entry, Instant now);
  [[nodiscard]] bool is_due(const Bucket& bucket, Instant now) const;
  bool count(const Batch& batch, const Lineage& lineage, std::map<uint32_t, Miss>& misses);
  void pass_on(const Batch& batch, const std::map<uint32_t, Miss>& misses, const Lineage& lineage);
  bool flush(Instant now, Flush kind, const Choose& is_wanted);
  void send_rows(Task& task, Bucket& bucket, Instant now);
  void plan_flush(Instant now);
  void take_news(Instant now);
  bool close_pool(Instant now, Sequel sequel);
  void obey_orders(const Pool::Decisions& decisions, Instant now);
  void save_change(const TaskList::Entry& entry, Instant now);
  void save(Instant now);
  void purge(Instant now);
  void take_stock();
  [[nodiscard]] bool has_long_log() const;

  RollupSettings settings_;
  std::string name_;
  Send send_;
  RollupCounters& counters_;
  std::unique_ptr<RecordTimes> times_;
  RepeatedFault misses_{"records that were not counted"};
  BatchEditor editor_;

  /// For the finished buckets of one that keeps nothing.
  state::Store scratch_;
  state::Log* log_ = nullptr;
  std::optional<state::Notebook> notebook_;
  std::optional<TaskList> tasks_;
  // With a pool.
  std::unique_ptr<PoolMember> member_;
  std::unique_ptr<TaskOrders> orders_;
  enum class Standing { member, leaving, gone };
  Standing standing_ = Standing::member;

  Instant next_flush_ = Instant::max();
  /// The log's size at which the totals are saved.
  int64_t most_log_bytes_ = 0;
};

}  // namespace setsuna
