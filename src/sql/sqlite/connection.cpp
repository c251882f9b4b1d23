#include "connection.hpp"

#include "functions.hpp"
#include "setsuna/base/duration.hpp"
#include "setsuna/base/names.hpp"
#include "stream_table.hpp"

namespace setsuna::sql {
namespace {

constexpr int steps_between_deadline_checks = 2000;
constexpr int steps_between_leash_checks = 100;
constexpr int longest_value = 256 << 20;
/// No field is longer.
constexpr int longest_leashed_value = max_message_bytes;

const sqlite3_vfs& system_file_system() {
  initialize();
  static const sqlite3_vfs* const system = sqlite3_vfs_find(nullptr);
  return *system;
}

/// The parser lets only SELECT through. This closes what a SELECT could still reach.
int authorize(void* /*unused*/, int action, const char* /*first*/, const char* second,
              const char* /*database*/, const char* /*view*/) {
  const std::string_view function = action == SQLITE_FUNCTION ? second : "";
  const bool denied = action == SQLITE_ATTACH || action == SQLITE_PRAGMA ||
                      function == "load_extension" || function == "fts3_tokenizer";
  return denied ? SQLITE_DENY : SQLITE_OK;
}

}  // namespace

Connection::ClockedFileSystem::ClockedFileSystem(const Instant& now)
    : name_(fmt::format("setsuna-{}", static_cast<void*>(this))),
      shim_{system_file_system(), &now} {
  shim_.zName = name_.c_str();
  shim_.xCurrentTimeInt64 = [](sqlite3_vfs* self, sqlite3_int64* julian_milliseconds) {
    constexpr int64_t unix_epoch = 210'866'760'000'000;
    *julian_milliseconds = unix_epoch + static_cast<Shim*>(self)->now->time_since_epoch().count();
    return SQLITE_OK;
  };
  sqlite3_vfs_register(&shim_, 0);
}

Connection::ClockedFileSystem::~ClockedFileSystem() { sqlite3_vfs_unregister(&shim_); }

Connection::Connection(Duration timeout, StreamSource other_streams)
    : timeout_(timeout), other_streams_(std::move(other_streams)) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(
      ":memory:", &opened, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, file_system_.name());
  handle_.reset(opened);
  if (status != SQLITE_OK) throw failure();

  // Otherwise an unknown "name" is a string, and binding a value may compile the statement again.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_QPSG, 1, nullptr);
  sqlite3_limit(opened, SQLITE_LIMIT_LENGTH,
                leash_ != nullptr ? longest_leashed_value : longest_value);
  // A sort would otherwise go on into files, which no limit holds.
  if (leash_ != nullptr)
    sqlite3_exec(opened, "PRAGMA temp_store = memory", nullptr, nullptr, nullptr);
  sqlite3_set_authorizer(opened, authorize, nullptr);
  if (timeout_.count() > 0 || leash_ != nullptr) {
    const auto check = [](void* self) {
      return static_cast<Connection*>(self)->must_stop() ? 1 : 0;
    };
    sqlite3_progress_handler(
        opened, leash_ != nullptr ? steps_between_leash_checks : steps_between_deadline_checks,
        check, this);
  }
  // In a transaction that never ends, a run does not pay for beginning and ending one of its own.
  sqlite3_exec(opened, "BEGIN", nullptr, nullptr, nullptr);
  add_value_functions(*this);
  add_time_functions(*this);
  add_unix_time_functions(*this);
  add_aggregate_functions(*this);
}

void Connection::attach(const Window& window) {
  streams_.push_back(&window);
  redeclare({});
}

void Connection::redeclare(const Columns& taken) {
  for (const Window* window : streams_) {
    Columns& declared = declared_[window];
    const Columns& names = window->schema().columns();
    declared.resize(names.size());
    for (size_t id = 0; id < names.size(); ++id) {
      if (declared[id] == names[id]) continue;
      declared[id] = has_name(taken, names[id]) ? "" : names[id];
    }
    declare_stream(*this, *window);
  }
}

const Window* Connection::find_stream(std::string_view name) const {
  const auto found = std::ranges::find_if(
      streams_, [&](const Window* window) { return same_name(window->name(), name); });
  return found == streams_.end() ? nullptr : *found;
}

const Window* Connection::open_stream(std::string_view name) {
  if (const Window* known = find_stream(name)) return known;
  const Window* opened = other_streams_ ? other_streams_(name) : nullptr;
  if (opened != nullptr) attach(*opened);
  return opened;
}

Error Connection::failure() const {
  if (leash_ != nullptr && leash_->cause() != nullptr) return Error("{}", leash_->cause());
  if (sqlite3_errcode(handle()) == SQLITE_INTERRUPT) {
    return Error("timed out: it ran past its deadline of {} (--query-timeout)",
                 format_duration(timeout_));
  }
  return Error("{}", sqlite3_errmsg(handle()));
}

// The deadline starts at the first check, so that a quick run never reads the clock.
bool Connection::must_stop() {
  if (leash_ != nullptr && !leash_->allows()) return true;
  if (timeout_.count() == 0) return false;
  const Duration now = steady_time();
  if (!deadline_) deadline_ = now + timeout_;
  return now > *deadline_;
}

}  // namespace setsuna::sql
