#pragma once

#include <absl/time/time.h>
#include <sqlite3.h>

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "setsuna/sql/leash.hpp"
#include "setsuna/sql/query.hpp"
#include "setsuna/window/window.hpp"

namespace setsuna::sql {

/// An empty, read-only SQLite database with our functions, whose tables are streams and whose
/// clock is set by its caller.
class Connection {
 public:
  /// Zero sets no limit.
  explicit Connection(Duration timeout, StreamSource other_streams = {});
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() = default;

  [[nodiscard]] sqlite3* handle() const { return handle_.get(); }

  void attach(const Window& window);
  /// Declares each stream with the columns that it has now. Those that are new since the last time
  /// are left out if their names are `taken`. No statement may be alive.
  void redeclare(const Columns& taken);
  /// By ColumnId. One that is left out is empty.
  [[nodiscard]] const Columns& columns_of(const Window& stream) const {
    return declared_.at(&stream);
  }
  /// In the order attached.
  [[nodiscard]] const std::vector<const Window*>& streams() const { return streams_; }
  [[nodiscard]] const Window* find_stream(std::string_view name) const;
  /// The same, but asks for one that is not attached yet.
  const Window* open_stream(std::string_view name);

  /// Sets what "now" means, and starts the deadline, for one run of a statement.
  void begin_run(Instant now) {
    now_ = now;
    deadline_.reset();
  }
  [[nodiscard]] Instant now() const { return now_; }

  /// What went wrong in the last call.
  [[nodiscard]] Error failure() const;

  /// Of `from_unixtime` and `unix_timestamp`. None for the machine's.
  std::optional<absl::TimeZone> zone;
  /// How many rows scans have read, for tests of plans.
  int64_t rows_visited = 0;
  /// The names of those that have been declared.
  std::set<std::string> computed_tables;

 private:
  /// SQLite asks its file system for the time, for each of its spellings of "now".
  class ClockedFileSystem {
   public:
    explicit ClockedFileSystem(const Instant& now);
    ClockedFileSystem(const ClockedFileSystem&) = delete;
    ClockedFileSystem& operator=(const ClockedFileSystem&) = delete;
    ~ClockedFileSystem();

    [[nodiscard]] const char* name() const { return name_.c_str(); }

   private:
    struct Shim : sqlite3_vfs {
      const Instant* now;
    };

    std::string name_;
    Shim shim_;
  };

  bool must_stop();

  Duration timeout_;
  Leash* leash_ = Leash::current();
  StreamSource other_streams_;
  Instant now_;
  std::optional<Duration> deadline_;
  std::vector<const Window*> streams_;
  std::map<const Window*, Columns> declared_;
  ClockedFileSystem file_system_{now_};
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
};

}  // namespace setsuna::sql
