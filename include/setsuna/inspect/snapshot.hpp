#pragma once

#include <deque>

#include "setsuna/share/follower.hpp"

namespace setsuna {

/// Streams at one moment, for those who only look at them. It copies no row, and holds up no
/// writer.
class Snapshot {
 public:
  /// Those of a shared database, if there is an address, and some of this process's that are not
  /// there. `now` is on the clock of the latter, which may be a replay's. Throws Error.
  explicit Snapshot(const std::optional<share::Address>& address, std::vector<PinnedRows> own = {},
                    Instant now = wall_time());

  [[nodiscard]] Instant now() const { return now_; }
  /// Those that run, and those that have ended but left rows; oldest first.
  [[nodiscard]] const std::vector<const share::Card*>& processes() const { return processes_; }
  /// It has a shared database, which no process uses.
  [[nodiscard]] bool is_deserted() const { return database_ && processes_.empty(); }
  [[nodiscard]] std::vector<std::string> stream_names() const;

  /// Empty if there is no such stream.
  const Window& read(std::string_view name);
  /// Makes a path a column of a stream that was read. Returns whether any row has it.
  bool add_path(const Window& stream, const std::string& path);

 private:
  std::optional<share::Membership> database_;
  std::vector<PinnedRows> own_;
  Instant now_;
  Instant taken_ = wall_time();
  share::Cards cards_;
  std::vector<const share::Card*> processes_;
  std::deque<Window> windows_;
};

constexpr std::string_view nothing_runs =
    "no setsuna is running with this user, -masterport and -dbport";

}  // namespace setsuna
