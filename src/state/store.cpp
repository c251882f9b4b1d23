#include "setsuna/state/store.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "setsuna/base/descriptor.hpp"
#include "setsuna/record/batch_builder.hpp"
#include "version.hpp"

namespace setsuna::state {
namespace {

constexpr int64_t store_version = 1;

Note unpack(std::string_view bytes) {
  const BatchView packed(bytes.data());
  if (!packed.fits(bytes.size())) throw Error("a note in the state folder is damaged");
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
  int64_t version = 0;
  file.run("pragma user_version", {}, [&](auto row) { version = std::stoll(std::string(row[0])); });
  check_version(path, version, store_version);

  file.run("pragma journal_mode = wal");
  file.run(syncs ? "pragma synchronous = full" : "pragma synchronous = normal");
  file.run("pragma wal_autocheckpoint = 256");
  if (version == 0) {
    file.transact([&] {
      file.run("create table notes (owner, key, note, primary key (owner, key)) without rowid");
      file.run(fmt::format("pragma user_version = {}", store_version));
    });
  }
  file_.emplace(std::move(file));
  shrink();
}

void Store::on_first_edit(std::function<void()> wake) {
  const std::lock_guard lock(mutex_);
  wake_ = std::move(wake);
}

void Store::edit(const std::string& owner, Edit edit) {
  if (!file_) return;
  auto bytes = edit.note ? std::optional(pack_names(*edit.note)) : std::nullopt;
  const std::lock_guard lock(mutex_);
  staged_.insert_or_assign({owner, std::move(edit.key)}, std::move(bytes));
  if (!has_edits_.exchange(true) && wake_) wake_();
}

void Store::commit() {
  using Bytes = SqliteFile::Bytes;
  const std::lock_guard lock(mutex_);
  if (staged_.empty()) return;
  file_->transact([&] {
    for (const auto& [place, note] : staged_) {
      const Bytes owner{place.first};
      const Bytes key{place.second};
      note ? file_->run("replace into notes values (?, ?, ?)", {{owner, key, Bytes{*note}}})
           : file_->run("delete from notes where owner = ? and key = ?", {{owner, key}});
    }
  });
  staged_.clear();
  has_edits_ = false;
}

void Store::shrink() {
  try {
    file_->run("pragma wal_checkpoint(truncate)");
  } catch (const Error&) {
    // Its log stays as it is, and is still read.
  }
}

Notes Store::read(const std::string& owner) {
  Notes notes;
  if (!file_) return notes;
  file_->run("select key, note from notes where owner = ?", {{SqliteFile::Bytes{owner}}},
             [&](auto row) { notes.emplace(row[0], unpack(row[1])); });
  const std::lock_guard lock(mutex_);
  for (auto edit = staged_.lower_bound({owner, ""});
       edit != staged_.end() && edit->first.first == owner; ++edit) {
    notes.erase(edit->first.second);
    if (edit->second) notes.emplace(edit->first.second, unpack(*edit->second));
  }
  return notes;
}

std::vector<std::string> Store::unclaimed() {
  if (!file_) return {};
  std::set<std::string> owners;
  file_->run("select distinct owner from notes", {}, [&](auto row) { owners.emplace(row[0]); });
  const std::lock_guard lock(mutex_);
  for (const auto& [place, note] : staged_) owners.insert(place.first);
  std::erase_if(owners, [&](const std::string& owner) { return claimed_.contains(owner); });
  return {owners.begin(), owners.end()};
}

}  // namespace setsuna::state
