#pragma once

#include <deque>

#include "setsuna/config/options.hpp"
#include "setsuna/share/follower.hpp"

namespace setsuna {

/// A failure that is no mistake in the command line: the same command may work a moment later.
class LookFailure : public Error {
 public:
  explicit LookFailure(const Error& error) : Error(error) {}
};

/// The shared database at one moment, for the commands that only look at it.
class Snapshot {
 public:
  /// Throws Error.
  explicit Snapshot(const share::Address& address);

  [[nodiscard]] Instant now() const { return now_; }
  /// Those that run, and those that have ended but left rows; oldest first.
  [[nodiscard]] const std::vector<const share::Card*>& processes() const { return processes_; }
  [[nodiscard]] std::vector<std::string> stream_names() const;

  /// Empty if there is no such stream.
  const Window& read(std::string_view name);
  /// Makes a path a column of a stream that was read. Returns whether any row has it.
  bool add_path(const Window& stream, const std::string& path);

 private:
  share::Membership database_;
  Instant now_ = wall_time();
  share::Cards cards_;
  std::vector<const share::Card*> processes_;
  std::deque<Window> windows_;
};

constexpr std::string_view nothing_runs =
    "no setsuna is running with this user, -masterport and -dbport";

// What `setsuna sql` and `setsuna status` print. Each throws Error.

std::string query_result(const Request& request, OutputForm form);
std::string status(const Request& request, OutputForm form);

}  // namespace setsuna
