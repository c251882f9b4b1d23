#pragma once

#include <list>
#include <memory>

#include "setsuna/rollup/settings.hpp"
#include "setsuna/sql/spelling.hpp"
#include "setsuna/state/store.hpp"

namespace setsuna {

class Task;
struct Definition;

/// A rollup's tasks, as its notes have them.
class TaskList {
 public:
  struct Entry {
    enum class State { running, paused, removed };

    /// 16 hexadecimal digits.
    std::string key;
    std::string sql;
    /// For people.
    std::string name;
    State state = State::running;
    /// The settings name it, and so only they can remove it.
    bool is_fixed = false;
    /// When it was added, or else removed.
    Instant since;
    /// Null if it is removed.
    std::shared_ptr<Task> task;
  };

  static constexpr size_t most_tasks = 1000;

  /// Both outlive it. Throws Error.
  TaskList(const RollupSettings& settings, const state::Notebook& notebook);

  /// Oldest first. One that is removed stays as long as its totals do.
  [[nodiscard]] std::list<Entry>& entries() { return entries_; }
  [[nodiscard]] size_t size() const;
  /// Null if there is none, or it is removed.
  Entry* find(std::string_view key);
  /// The same. Throws Error.
  Entry* find(std::string_view sql, sql::Spelling spelling);

  /// Gives the one that there is, if any. Throws Error.
  Entry& add(std::string_view sql, sql::Spelling spelling, Instant now);
  /// After a change.
  void save(const Entry& entry) const;
  /// Erases those that were removed by a time, and their totals.
  void purge(Instant until);

  /// Gives a statement as a task would have it. Throws Error if it could not run.
  static std::string check(const RollupSettings& settings, const std::string& sql);

 private:
  const RollupSettings& settings_;
  const state::Notebook& notebook_;
  std::list<Entry> entries_;
};

}  // namespace setsuna
