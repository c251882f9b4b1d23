#include "setsuna/state/store.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "setsuna/base/descriptor.hpp"
#include "setsuna/record/batch_builder.hpp"
#include "setsuna/state/version.hpp"

namespace setsuna::state {
namespace {

/// Version 1 has the same table, and lacks only the arrivals of first and last records.
constexpr int64_t store_version = 2;

constexpr std::string_view make_table =
    "create table notes (owner, key, note, primary key (owner, key)) without rowid";

using Bytes = SqliteFile::Bytes;

Note unpack(std::string_view bytes) {
  const BatchView packed(bytes.data());
  if (!packed.is_sound(bytes.size())) throw Error("a note in the state folder is damaged");
  return unpack_names(packed);
}

}  // namespace

void Store::open(const std::string& path, bool syncs) {
  // SQLite would let others read it.
  static_cast<void>(
      Descriptor(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR),
                 "cannot open " + path));
  SqliteFile file(path);
  // So it needs no second file, and starts on a full disk.
  file.run("pragma locking_mode = exclusive");
  file.keep_log();
  const int64_t version = file.version();
  check_version(path, version, store_version);

  file.run("pragma journal_mode = wal");
  file.run(syncs ? "pragma synchronous = full" : "pragma synchronous = normal");
  file.run("pragma journal_size_limit = 8000000");
  if (version < store_version) {
    file.transact([&] {
      if (version == 0) file.run(make_table);
      file.set_version(store_version);
    });
  }
  file_.emplace(std::move(file));
  shrink();
}

void Store::open_temporary() {
  file_.emplace("");
  file_->run(make_table);
}

void Store::on_first_edit(std::function<void()> wake) {
  const std::lock_guard lock(mutex_);
  wake_ = std::move(wake);
}

void Store::edit(const std::string& owner, Edit edit) {
  if (!file_) return;
  auto bytes = edit.note ? std::optional(pack_names(*edit.note)) : std::nullopt;
  const std::lock_guard lock(mutex_);
  next_ =
      std::next(staged_.insert_or_assign(next_, {owner, std::move(edit.key)}, std::move(bytes)));
  mark_edited();
}

void Store::erase(const Range& range) {
  if (!file_) return;
  const std::lock_guard lock(mutex_);
  auto edit = staged_.lower_bound({range.owner, range.first});
  while (edit != staged_.end() && range.holds(edit->first.first, edit->first.second))
    edit = staged_.erase(edit);
  next_ = staged_.end();
  erased_.push_back(range);
  mark_edited();
}

void Store::mark_edited() {
  if (!has_edits_.exchange(true) && wake_) wake_();
}

Store::Range Store::starting_with(const std::string& owner, const std::string& prefix) {
  std::string end = prefix.substr(0, prefix.find_last_not_of('\xFF') + 1);
  if (end.empty()) return {owner, prefix};
  ++end.back();
  return {owner, prefix, end};
}

void Store::run_on(std::string_view statement, const Range& range, const SqliteFile::ReadRow& read,
                   std::string_view tail) {
  std::vector<SqliteFile::Argument> arguments{Bytes{range.owner}, Bytes{range.first}};
  if (range.end) arguments.emplace_back(Bytes{*range.end});
  file_->run(fmt::format("{} from notes where owner = ? and key >= ?{}{}", statement,
                         range.end ? " and key < ?" : "", tail),
             arguments, read);
}

void Store::commit() {
  const std::lock_guard lock(mutex_);
  if (!has_edits_) return;
  file_->transact([&] {
    for (const Range& range : erased_) run_on("delete", range);
    for (const auto& [place, note] : staged_) {
      const Bytes owner{place.first};
      const Bytes key{place.second};
      note ? file_->run("replace into notes values (?, ?, ?)", {{owner, key, Bytes{*note}}})
           : file_->run("delete from notes where owner = ? and key = ?", {{owner, key}});
    }
  });
  staged_.clear();
  next_ = staged_.end();
  erased_.clear();
  has_edits_ = false;
}

void Store::shrink() {
  try {
    file_->run("pragma wal_checkpoint(truncate)");
  } catch (const Error&) {
    // Its log stays as it is, and is still read.
  }
}

Notes Store::read(const Range& range) {
  Notes notes;
  if (!file_) return notes;
  run_on("select key, note", range, [&](auto row) { notes.emplace(row[0], unpack(row[1])); });
  const std::lock_guard lock(mutex_);
  for (const Range& erased : erased_) {
    auto note = notes.lower_bound(erased.first);
    while (note != notes.end() && erased.holds(range.owner, note->first)) note = notes.erase(note);
  }
  for (auto edit = staged_.lower_bound({range.owner, range.first});
       edit != staged_.end() && range.holds(edit->first.first, edit->first.second); ++edit) {
    notes.erase(edit->first.second);
    if (edit->second) notes.emplace(edit->first.second, unpack(*edit->second));
  }
  return notes;
}

std::string Store::end_of_page(const Range& range) {
  constexpr int64_t most_notes = 1000;
  constexpr int64_t most_bytes = 4 << 20;
  std::string end;
  int64_t notes = 0;
  int64_t bytes = 0;
  const auto count = [&](auto row) {
    if (end.empty() && (notes++ == most_notes || bytes >= most_bytes)) end = row[0];
    bytes += std::stoll(std::string(row[1]));
  };
  run_on("select key, length(note)", range, count,
         fmt::format(" order by key limit {}", most_notes + 1));
  return end;
}

std::vector<std::string> Store::unclaimed() {
  if (!file_) return {};
  std::set<std::string> owners;
  // An owner may have millions of notes, so each is found by a step past the last.
  file_->run(
      "with owners (name) as (select min(owner) from notes union all select (select min(owner) "
      "from notes where owner > name) from owners where name not null) "
      "select name from owners where name not null",
      {}, [&](auto row) { owners.emplace(row[0]); });
  const std::lock_guard lock(mutex_);
  for (auto edit = staged_.begin(); edit != staged_.end();
       edit = staged_.lower_bound({edit->first.first + '\0', ""}))
    owners.insert(edit->first.first);
  std::erase_if(owners, [&](const std::string& owner) { return claimed_.contains(owner); });
  return {owners.begin(), owners.end()};
}

}  // namespace setsuna::state
