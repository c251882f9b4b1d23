#pragma once

#include <atomic>

#include "setsuna/actions/actions.hpp"

namespace setsuna {

/// The events that one action has not ended yet, so that they are delivered again after a restart.
/// Any thread may use it.
class Journal {
 public:
  Journal(const ActionContext& context, std::string_view action)
      : notebook_(context.store,
                  fmt::format("{}the {} of rule {}", unfinished_events, action, context.rule)) {}

  /// Returns the entry's name. `describe()` gives a state::Note, and is called only if that is
  /// kept.
  template <typename Describe>
  std::string add(const Describe& describe) const {
    if (!notebook_.is_kept()) return "";
    // They sort in the order of the events, those of earlier runs included.
    static std::atomic<int64_t> next =
        std::chrono::nanoseconds(wall_time().time_since_epoch()).count();
    std::string entry = fmt::format("{:016x}", next++);
    notebook_.put(entry, describe());
    return entry;
  }

  void end(const std::string& entry) const { notebook_.erase(entry); }
  [[nodiscard]] bool is_kept() const { return notebook_.is_kept(); }

  // These two are for the engine thread.

  /// Whether another action will read it, as that of a changed rule does.
  [[nodiscard]] bool has_heir() const { return is_kept() && notebook_.is_shared(); }
  /// By their names.
  [[nodiscard]] state::Notes entries() const { return notebook_.read(); }

 private:
  state::Notebook notebook_;
};

}  // namespace setsuna
