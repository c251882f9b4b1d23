#pragma once

#include <optional>
#include <string>

#include "setsuna/base/stop_flag.hpp"

namespace setsuna::sql {

/// Sets SQLite up for the whole process. Call it before anything else uses that.
void initialize();

/// While it lives, a query that this thread makes and runs fails once `stop` is raised, or once the
/// process's memory has grown by a limit. SQLite has no limit for one connection, and does not know
/// what our aggregates hold.
class Leash {
 public:
  Leash(int64_t most_bytes, const StopFlag& stop);
  Leash(const Leash&) = delete;
  Leash& operator=(const Leash&) = delete;
  ~Leash();

  /// This thread's, or null.
  static Leash* current();

  /// Whether the query may go on, and take so many bytes more. Without those it is cheap.
  bool allows(int64_t bytes = 0);
  /// Why it has not.
  [[nodiscard]] const char* cause() const { return cause_; }

 private:
  int64_t ceiling_;
  const StopFlag& stop_;
  std::string too_large_;
  Duration last_look_{};
  const char* cause_ = nullptr;
};

}  // namespace setsuna::sql
