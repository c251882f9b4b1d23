#include "setsuna/base/sqlite_file.hpp"

#include <absl/cleanup/cleanup.h>
#include <sqlite3.h>

#include <vector>

namespace setsuna {
namespace {

constexpr size_t most_statements = 256;
constexpr int busy_patience_ms = 1000;

struct Binder {
  int operator()(std::monostate /*null*/) const { return sqlite3_bind_null(statement, place); }
  int operator()(int64_t integer) const { return sqlite3_bind_int64(statement, place, integer); }
  int operator()(double real) const { return sqlite3_bind_double(statement, place, real); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, place, start_of(text), text.size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }
  int operator()(SqliteFile::Bytes blob) const {
    return sqlite3_bind_blob64(statement, place, start_of(blob.bytes), blob.bytes.size(),
                               SQLITE_STATIC);
  }
  /// No address would be NULL.
  static const char* start_of(std::string_view text) { return text.empty() ? "" : text.data(); }

  sqlite3_stmt* statement;
  int place;
};

}  // namespace

SqliteFile::SqliteFile(std::string path)
    : path_(std::move(path)), database_(nullptr, sqlite3_close_v2) {
  sqlite3* database = nullptr;
  const int code =
      sqlite3_open_v2(path_.c_str(), &database,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(database);
  check(code);
  sqlite3_busy_timeout(database, busy_patience_ms);
}

void SqliteFile::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_DONE) return;
  throw Failure(Error("{}: {}", path_, sqlite3_errmsg(database_.get())),
                code == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH || code == SQLITE_TOOBIG);
}

sqlite3_stmt* SqliteFile::prepared(std::string_view sql) {
  if (const auto known = statements_.find(sql); known != statements_.end())
    return known->second.get();
  if (statements_.size() == most_statements) statements_.clear();
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(database_.get(), sql.data(), static_cast<int>(sql.size()), &statement,
                           nullptr));
  statements_.emplace(sql, Owned<sqlite3_stmt>(statement, sqlite3_finalize));
  return statement;
}

void SqliteFile::run(std::string_view sql, std::span<const Argument> arguments,
                     const ReadRow& read) {
  sqlite3_stmt* const statement = prepared(sql);
  const absl::Cleanup reset = [&] { sqlite3_reset(statement); };
  for (int place = 0; const Argument& argument : arguments)
    check(std::visit(Binder{statement, ++place}, argument));
  int code = SQLITE_OK;
  while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
    std::vector<std::string_view> row;
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
      row.emplace_back(bytes, static_cast<size_t>(sqlite3_column_bytes(statement, column)));
    }
    if (read) read(row);
  }
  check(code);
}

void SqliteFile::transact(const std::function<void()>& work) {
  run("begin immediate");
  absl::Cleanup undo = [&] {
    sqlite3_exec(database_.get(), "rollback", nullptr, nullptr, nullptr);
  };
  work();
  run("commit");
  std::move(undo).Cancel();
}

int64_t SqliteFile::version() {
  int64_t found = 0;
  run("pragma user_version", {}, [&](auto row) { found = std::stoll(std::string(row[0])); });
  return found;
}

void SqliteFile::set_version(int64_t version) {
  run(fmt::format("pragma user_version = {}", version));
}

void SqliteFile::keep_log() {
  sqlite3_db_config(database_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

}  // namespace setsuna
