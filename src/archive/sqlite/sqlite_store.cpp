#include "block_search.hpp"
#include "block_writer.hpp"

namespace setsuna::archive {
namespace {

/// Returns false if it has been stored before.
bool note_as_new(SqliteFile& sql, std::string_view load) {
  bool is_new = false;
  sql.run("insert or ignore into loads values (?) returning 1", {{load}},
          [&](auto /*row*/) { is_new = true; });
  sql.run("delete from loads where rowid <= last_insert_rowid() - 100000");
  return is_new;
}

/// Free pages are mostly soon used again. They are not after a burst, or a shorter `keep`.
void give_back_room(SqliteFile& sql, const StopFlag& stop) {
  for (bool has_much = true; std::exchange(has_much, false) && !stop.is_raised();) {
    sql.run(
        "select 1 from pragma_freelist_count, pragma_page_count where freelist_count > "
        "page_count / 4",
        {}, [&](auto /*row*/) { has_much = true; });
    if (has_much) sql.run("pragma incremental_vacuum(1024)");
  }
}

class SqliteStore final : public Store {
 public:
  SqliteStore(std::filesystem::path path, Duration span, bool syncs)
      : path_(std::move(path)), span_(span), syncs_(syncs) {}

  [[nodiscard]] std::string name() const override { return path_.stem(); }

  void add(const Load& load, const StopFlag& /*stop*/) override {
    if (std::error_code ignored; !file_ || !std::filesystem::exists(path_, ignored)) {
      file_.reset();
      file_ = BlockFile::create(path_, syncs_);
    }
    file_->sql().transact([&] {
      if (!note_as_new(file_->sql(), load.id)) return;
      BlockWriter writer(*file_, span_);
      load.for_each([&](const Entry& entry) { writer.add(entry); });
      writer.finish();
    });
  }

  // In short transactions, between which entries can be added.
  void purge(int64_t stored_until, const StopFlag& stop) const override {
    const auto file = BlockFile::open(path_);
    if (!file) return;
    const auto expired = [&] {
      return file->heads("where last_stored <= ? limit 64", {{stored_until}});
    };
    if (expired().empty()) return;
    do {
      file->sql().transact([&] {
        for (const BlockHead& block : expired()) file->erase(block);
        file->sql().run("delete from names where stored <= ?", {{stored_until}});
      });
    } while (!expired().empty() && !stop.is_raised());
    give_back_room(file->sql(), stop);
    // The log has copies of what has gone. Adding would wait for as long as this does for a search.
    file->sql().run("pragma busy_timeout = 200");
    file->sql().run("pragma wal_checkpoint(truncate)");
  }

  [[nodiscard]] Page search(const Search& search, const Slice& slice,
                            const StopFlag& stop) const override {
    const auto file = open_to_read();
    return file ? search_blocks(*file, search, slice, stop) : Page();
  }

  void count(const Search& search, int64_t step, Histogram& histogram,
             const StopFlag& stop) const override {
    if (const auto file = open_to_read()) count_blocks(*file, search, step, histogram, stop);
  }

  [[nodiscard]] std::vector<std::string> list(const Listing& listing, const Search& search,
                                              const StopFlag& /*stop*/) const override {
    std::string sql = "select distinct name from names where list = ? and +stored > ?";
    std::vector<SqliteFile::Argument> arguments{int64_t{listing.column}, search.stored_after};
    for (size_t i = 0; i < listing.parents.size(); ++i) {
      const auto wanted = search.equal.find(listing.parents[i]);
      if (wanted == search.equal.end()) continue;
      sql += fmt::format(" and parent{} = ?", i + 1);
      arguments.emplace_back(SqliteFile::Bytes{wanted->second});
    }
    std::vector<std::string> names;
    if (const auto file = open_to_read()) {
      file->sql().run(fmt::format("{} order by name limit {}", sql, most_listed), arguments,
                      [&](auto row) { names.emplace_back(row[0]); });
    }
    return names;
  }

 private:
  /// It sees the blocks as they are now, whatever becomes of them. Null if there is no file yet.
  [[nodiscard]] std::unique_ptr<BlockFile> open_to_read() const {
    auto file = BlockFile::open(path_);
    if (file) file->sql().run("begin");
    return file;
  }

  const std::filesystem::path path_;
  const Duration span_;
  const bool syncs_;
  /// For `add`.
  std::unique_ptr<BlockFile> file_;
};

}  // namespace

std::unique_ptr<Store> make_sqlite_store(std::filesystem::path path, Duration span, bool syncs) {
  return std::make_unique<SqliteStore>(std::move(path), span, syncs);
}

}  // namespace setsuna::archive
