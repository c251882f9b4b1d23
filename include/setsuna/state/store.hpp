#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "setsuna/base/sqlite_file.hpp"

namespace setsuna::state {

/// Some texts, and the same by their keys.
using Note = std::vector<std::string>;
using Notes = std::map<std::string, Note>;

struct Edit {
  std::string key;
  /// None to erase it.
  std::optional<Note> note;
};
using Edits = std::vector<Edit>;

/// What the parts of a daemon want to know after a restart. Edits wait in memory, and `commit`
/// saves all of them or none. Until it is opened it keeps nothing.
///
/// Any thread may edit. The rest is for the engine thread.
class Store {
 public:
  /// Throws Error, and leaves the file as it is, if a later version has written it. With `syncs`, a
  /// commit outlasts a loss of power.
  void open(const std::string& path, bool syncs);
  /// For notes that need not outlast it, but may be too many for memory.
  void open_temporary();
  [[nodiscard]] bool is_open() const { return file_.has_value(); }

  /// It is called, on the editor's thread, for the first edit after a commit.
  void on_first_edit(std::function<void()> wake);
  [[nodiscard]] bool has_edits() const { return has_edits_; }
  /// Throws Error, and keeps the edits for another try.
  void commit();
  /// Gives back to the disk what it can.
  void shrink();

  /// The owners that have notes and no Notebook.
  [[nodiscard]] std::vector<std::string> unclaimed();

 private:
  friend class Notebook;
  using Staged = std::map<std::pair<std::string, std::string>, std::optional<std::string>>;

  /// One owner's keys from `first`, and before `end` if there is one.
  struct Range {
    [[nodiscard]] bool holds(const std::string& its_owner, const std::string& key) const {
      return its_owner == owner && key >= first && (!end || key < *end);
    }

    std::string owner;
    std::string first;
    std::optional<std::string> end;
  };
  static Range starting_with(const std::string& owner, const std::string& prefix);
  void run_on(std::string_view statement, const Range& range, const SqliteFile::ReadRow& read = {},
              std::string_view tail = "");

  void edit(const std::string& owner, Edit edit);
  void erase(const Range& range);
  Notes read(const Range& range);
  std::string end_of_page(const Range& range);
  void mark_edited();

  std::optional<SqliteFile> file_;
  std::multiset<std::string> claimed_;

  std::mutex mutex_;
  /// By owner and key.
  Staged staged_;
  /// After the last edit, where the next goes if they come in order.
  Staged::iterator next_ = staged_.end();
  /// They are erased before those.
  std::vector<Range> erased_;
  std::atomic<bool> has_edits_ = false;
  std::function<void()> wake_;
};

/// One owner's notes in a store, which outlives it.
class Notebook {
 public:
  Notebook(Store& store, const std::string& owner)
      : store_(store), owner_(store.claimed_.insert(owner)) {}
  Notebook(const Notebook&) = delete;
  Notebook& operator=(const Notebook&) = delete;
  ~Notebook() { store_.claimed_.erase(owner_); }

  /// If not, there is no need to make notes.
  [[nodiscard]] bool is_kept() const { return store_.is_open(); }
  /// Whether there is another of its owner's.
  [[nodiscard]] bool is_shared() const { return store_.claimed_.count(*owner_) > 1; }

  // These see the edits that wait, and throw Error.
  [[nodiscard]] Notes read(const std::string& prefix = "") const {
    return store_.read(Store::starting_with(*owner_, prefix));
  }
  [[nodiscard]] Notes read(const std::string& first, const std::string& end) const {
    return store_.read({*owner_, first, end});
  }
  /// A thousand or a few megabytes, from a key on, which then is that of the next one, or empty.
  [[nodiscard]] Notes read_some(const std::string& prefix, std::string& from) const {
    Store::Range range = Store::starting_with(*owner_, prefix);
    range.first = std::max(range.first, from);
    if (!(from = store_.end_of_page(range)).empty()) range.end = from;
    return store_.read(range);
  }
  [[nodiscard]] std::optional<Note> find(const std::string& key) const {
    Notes notes = read(key, key + '\0');
    return notes.empty() ? std::nullopt : std::optional(std::move(notes.begin()->second));
  }

  void edit(Edit change) const { store_.edit(*owner_, std::move(change)); }
  void put(std::string key, Note note) const { edit({std::move(key), std::move(note)}); }
  void erase(std::string key) const { edit({std::move(key), std::nullopt}); }
  void erase_all(const std::string& prefix = "") const {
    store_.erase(Store::starting_with(*owner_, prefix));
  }

 private:
  Store& store_;
  std::multiset<std::string>::const_iterator owner_;
};

}  // namespace setsuna::state
