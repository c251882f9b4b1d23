#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <thread>

#include "lookup_table.hpp"
#include "setsuna/base/stop_flag.hpp"

namespace setsuna {

struct EnrichSettings {
  /// A file, or a folder of them.
  std::optional<std::string> path;
  std::string separator;
  /// Empty for those that the record has too.
  Columns key;
  std::vector<Criterion> criteria;
  std::optional<std::string> lock_file;
  Duration lock_interval = std::chrono::seconds(10);
};

/// The tables of some CSV files, which a thread of its own loads again when they have changed.
class TableCache {
 public:
  /// In the order in which to search them.
  using Tables = std::list<LookupTable>;

  /// Loads them. Throws Error.
  explicit TableCache(EnrichSettings settings);
  TableCache(const TableCache&) = delete;
  TableCache& operator=(const TableCache&) = delete;
  ~TableCache();

  [[nodiscard]] const EnrichSettings& settings() const { return settings_; }
  /// Starts the thread, unless it runs.
  void watch();

  /// The caller's to use, from one thread.
  Tables& tables() { return *tables_; }
  /// Turns to newer tables, if there are any. Returns whether there were.
  bool update();
  /// An index of these columns is to be ready in any table that is loaded from now on.
  void expect_key(Columns names);

 private:
  struct Stamp {
    bool operator==(const Stamp&) const = default;

    std::string path;
    std::array<int64_t, 4> marks;
  };
  using Stamps = std::vector<Stamp>;

  [[nodiscard]] Stamps look() const;
  std::unique_ptr<Tables> load(const Stamps& files);
  void add_file(const std::string& path, Tables& tables) const;
  void check_names(const Tables& tables) const;
  void keep_fresh();
  bool take_lock_file() const;

  const EnrichSettings settings_;
  /// Of the last attempt.
  Stamps loaded_;
  std::unique_ptr<Tables> tables_;

  std::mutex mutex_;
  std::set<Columns> keys_;
  std::unique_ptr<Tables> newer_;
  std::atomic<bool> has_newer_ = false;

  StopFlag stop_;
  std::thread thread_;
};

}  // namespace setsuna
