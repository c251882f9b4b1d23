#pragma once

#include <future>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "setsuna/rules/outcome.hpp"
#include "setsuna/window/window.hpp"

namespace setsuna {

/// What a rule tells its actions. It lasts only while it is being delivered.
struct Event {
  enum class State { match, firing, resolved };

  /// For an action to tell how it has ended.
  [[nodiscard]] Outcome outcome_of(std::string_view action) const {
    return outcomes != nullptr ? outcomes->emplace_back(action) : Outcome();
  }

  State state;
  /// How many events the cooldown has kept back since the last.
  int64_t suppressed;
  /// For an event that no record brought about: the query's row, or the key's columns.
  Row record;
  /// The first rows of the rule's queries, as JSON objects with commas between.
  std::string_view rows;
  /// For people, if the record and the rows do not say why: "no record for 5m".
  std::string_view cause;

  Instant time;
  std::string_view rule;
  std::string_view stream;
  /// The values of `--per`, as a line of CSV.
  std::optional<std::string_view> key;
  /// It must be acted on after the earlier events of its key.
  bool is_ordered = false;
  /// Null if nobody will ask.
  std::vector<Outcome>* outcomes = nullptr;
};

std::string_view name_of(Event::State state);

/// Appends it as a JSON object.
void append_json(std::string& out, const Event& event);

/// An action. The engine thread calls it, and only `abandon` may come from another.
class EventSink {
 public:
  enum class Haste {
    /// Nobody reads the output any more: finish what has started.
    start_no_more,
    /// The process is about to exit.
    end_now
  };

  /// The events that dropped rules are still acting on, by their names in the store.
  using Running = std::map<std::string, std::shared_future<void>>;

  virtual ~EventSink() = default;

  /// Whether it reads `Event::rows`, which cost time to fetch.
  [[nodiscard]] virtual bool wants_rows() const { return false; }

  /// May wait while earlier events are still being acted on.
  virtual void deliver(const Event& event) = 0;

  /// Acts on the events that the last run of the daemon, or an earlier rule of its name, has left.
  virtual void resume(const Running& /*running*/) {}
  /// A reload has dropped its rule. If another has taken its place, it leaves that the events that
  /// wait, and adds those that it has started on. It may be called again, and during `finish`.
  virtual void retire(Running& /*running*/) {}
  /// The process is ending, so what `finish` cannot do may be left to the next run.
  virtual void suspend() {}
  /// Waits until every event has been acted on. Returns whether none was lost to a failure.
  virtual bool finish() { return true; }

  virtual void abandon(Haste /*haste*/) {}
};

}  // namespace setsuna
