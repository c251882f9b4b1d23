#pragma once

#include "setsuna/rollup/pool.hpp"
#include "setsuna/rollup/task_list.hpp"

namespace setsuna {

/// What people have last said about each task, on any node. Each node keeps all of it in its notes,
/// so that the pool may lose it.
class TaskOrders {
 public:
  struct Order {
    std::string key;
    std::string sql;
    std::string name;
    TaskList::Entry::State state;
    /// It was added by hand, and so is for all nodes. Any other is for those whose files have it.
    bool is_for_all;
  };

  /// Both outlive it. What has become of tasks while there was no pool, or by a change of
  /// the file, is now an order.
  TaskOrders(const state::Notebook& notebook, Pool& pool, TaskList& tasks, Instant now);

  /// A person has changed it here.
  void give(const TaskList::Entry& entry, Instant now);
  /// Takes in the pool's, and gives the latest for each task.
  std::vector<Order> learn(const Pool::Decisions& decisions);

 private:
  void keep(const std::string& key, const Pool::Decision& decision);

  const state::Notebook& notebook_;
  Pool& pool_;
  Pool::Decisions known_;
};

}  // namespace setsuna
