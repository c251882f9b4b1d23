#pragma once

#include <deque>

#include "setsuna/rollup/pool.hpp"
#include "setsuna/rollup/task_list.hpp"
#include "task.hpp"

namespace setsuna {

/// A rollup's side of its pool: it offers shares in place of rows, and merges those that it claims.
///
/// Nothing leaves before the next commit. A share must not hold a record that a kill would undo,
/// and a claim must be held until its rows are safe.
class PoolMember {
 public:
  using Send = std::function<void(Task&, Bucket&)>;

  /// Rows with no news since then have been sent, going by the notes of a rollup that has had a
  /// pool. None if it has not.
  static std::optional<Instant> sent_until(const state::Notebook& notebook);
  /// For one that now goes on without: it takes back the groups whose rows may not have been sent.
  static void leave(const state::Notebook& notebook, TaskList& tasks);

  /// The rest outlives it.
  PoolMember(std::shared_ptr<Pool> pool, const RollupSettings& settings,
             const state::Notebook& notebook, TaskList& tasks);

  [[nodiscard]] Pool& pool() const { return *pool_; }
  /// All nodes flush at the same times, so that a row that several have changed is sent once.
  [[nodiscard]] Instant flush_after(Instant time) const;
  /// Whether groups had better go on gathering their changes.
  [[nodiscard]] bool is_busy() const { return !offers_.empty() || pool_->is_busy(); }

  [[nodiscard]] Instant sent_until() const { return sent_until_; }
  /// Before the offers of a flush.
  void start_flush(Instant now);
  /// Its rows do not wait for their periods to end.
  void end_task(const Task& task);
  /// The groups that are unsent, which then count as sent. They must be saved before the commit.
  void offer(Task& task, Bucket& bucket, Instant now, bool is_last);
  /// Gives `send` buckets of merged groups.
  void merge(const Pool::Claim& claim, const Send& send);
  void start_repeating();
  /// Offers the next few saved groups, if it is repeating them and is not busy.
  void repeat_some(Instant now);

  /// The tasks, or what it has to do for them, have changed.
  void stir() { awaits_commit_ = true; }
  [[nodiscard]] bool awaits_commit() const { return awaits_commit_; }
  void committed();
  /// Without room for rows, it leaves them to other nodes.
  void set_room(bool has_room);

  /// For the end. Returns false if the pool cannot be reached, or that has taken too long.
  bool catch_up();

 private:
  /// One that has been removed is made anew. Null if there is no such task.
  [[nodiscard]] std::shared_ptr<Task> task_of(const std::string& key) const;
  void add_offers(Task& task, std::vector<Pool::Share> shares, Pool::Offer terms);
  [[nodiscard]] Pool::Offer terms_for(const Bucket& bucket, Instant now, bool waits) const;
  [[nodiscard]] Duration grace() const;
  void tell_tasks() const;

  std::shared_ptr<Pool> pool_;
  const RollupSettings& settings_;
  const state::Notebook& notebook_;
  TaskList& tasks_;

  std::vector<Pool::Offer> offers_;
  /// Those that `end_task` has made, until they are known to have arrived.
  std::vector<Pool::Offer> endings_;
  /// If it has one: whether all its rows have been made.
  std::optional<bool> claim_;
  Instant sent_until_;
  std::optional<Instant> last_flush_;
  bool awaits_commit_ = false;
  bool has_room_ = true;
  /// The tasks whose groups are yet to be repeated, and how far the first has come.
  std::deque<std::string> to_repeat_;
  std::string cursor_;
  std::optional<Duration> deadline_;
  RepeatedFault damage_{"shares that could not be read"};
};

}  // namespace setsuna
