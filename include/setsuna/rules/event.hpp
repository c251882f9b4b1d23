#pragma once

#include <string>
#include <string_view>

#include "setsuna/window/window.hpp"

namespace setsuna {

/// A record for which a rule held. It lasts only while it is being delivered.
struct Event {
  std::string_view stream;
  Instant time;
  Row record;
  /// The first rows of the rule's queries, as JSON objects with commas between.
  std::string_view rows;
};

/// Appends `{"stream":…,"time":…,"record":{…},"rows":[…]}`.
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

  virtual ~EventSink() = default;

  /// Whether it reads `Event::rows`, which cost time to fetch.
  [[nodiscard]] virtual bool wants_rows() const { return false; }

  /// May wait while earlier events are still being acted on.
  virtual void deliver(const Event& event) = 0;

  /// Waits until every event has been acted on. Returns whether none was lost to a failure.
  virtual bool finish() { return true; }

  virtual void abandon(Haste /*haste*/) {}
};

}  // namespace setsuna
