#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "setsuna/base/error.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace setsuna {

/// An SQLite database on disk. One thread at a time. All of it throws Failure.
class SqliteFile {
 public:
  class Failure : public Error {
   public:
    Failure(const Error& message, bool of_values) : Error(message), blames_values(of_values) {}
    /// They break a constraint or a limit, and would again.
    bool blames_values;
  };

  struct Bytes {
    std::string_view bytes;
  };
  using Argument = std::variant<std::monostate, int64_t, double, std::string_view, Bytes>;
  using ReadRow = std::function<void(std::span<const std::string_view>)>;

  /// Makes it if there is none.
  explicit SqliteFile(std::string path);

  /// Runs one statement, which it keeps prepared.
  void run(std::string_view sql, std::span<const Argument> arguments = {},
           const ReadRow& read = {});
  /// Keeps all that `work` does, or nothing.
  void transact(const std::function<void()>& work);
  /// Of the format of what it holds. 0 until it is set.
  int64_t version();
  void set_version(int64_t version);
  /// Closing it will not fold its write-ahead log in, and so will write nothing.
  void keep_log();

 private:
  template <typename Object>
  using Owned = std::unique_ptr<Object, int (*)(Object*)>;

  sqlite3_stmt* prepared(std::string_view sql);
  void check(int code) const;

  std::string path_;
  Owned<sqlite3> database_;
  std::map<std::string, Owned<sqlite3_stmt>, std::less<>> statements_;
};

}  // namespace setsuna
