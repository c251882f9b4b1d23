#include "block_file.hpp"

#include <charconv>
#include <numeric>

#include "setsuna/state/folder.hpp"
#include "setsuna/state/version.hpp"

namespace setsuna::archive {
namespace {

using Argument = SqliteFile::Argument;

constexpr int64_t format_version = 1;

constexpr std::array tables{
    "create table blocks (id integer primary key, size, bytes, first_time, last_time, "
    "first_stored, last_stored, app)",
    "create index blocks_by_app on blocks (app)",
    "create index blocks_by_time on blocks (app, last_time)",
    "create index blocks_by_arrival on blocks (last_stored)",
    "create table parts (id integer primary key, bytes)",
    "create table names (list, parent1, parent2, parent3, name, stored, "
    "primary key (list, parent1, parent2, parent3, name)) without rowid",
    "create index names_by_arrival on names (stored)",
    "create table loads (id unique)"};

}  // namespace

int64_t integer_of(std::string_view digits) {
  int64_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

std::vector<uint32_t> all_places(const BlockHead& block) {
  std::vector<uint32_t> places(block.size);
  std::iota(places.begin(), places.end(), 0);
  return places;
}

BlockFile::BlockFile(const std::filesystem::path& path) : path_(path), sql_(path) {
  // Adding and purging take turns.
  sql_.run("pragma busy_timeout = 10000");
}

std::unique_ptr<BlockFile> BlockFile::create(const std::filesystem::path& path, bool syncs) {
  state::make_private_folder(path.parent_path());
  auto file = std::make_unique<BlockFile>(path);
  SqliteFile& sql = file->sql();
  if (file->version() == 0) {
    sql.run("pragma page_size = 16384");
    sql.run("pragma auto_vacuum = incremental");
    sql.run("pragma journal_mode = wal");
    sql.transact([&] {
      if (file->version() != 0) return;
      for (const char* table : tables) sql.run(table);
      sql.set_version(format_version);
    });
  }
  sql.run(syncs ? "pragma synchronous = full" : "pragma synchronous = normal");
  sql.run("pragma wal_autocheckpoint = 1024");
  sql.run("pragma journal_size_limit = 32000000");
  return file;
}

std::unique_ptr<BlockFile> BlockFile::open(const std::filesystem::path& path) {
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return nullptr;
  auto file = std::make_unique<BlockFile>(path);
  return file->version() != 0 ? std::move(file) : nullptr;
}

int64_t BlockFile::version() {
  const int64_t found = sql_.version();
  if (found > format_version) sql_.keep_log();
  state::check_version(path_, found, format_version);
  return found;
}

std::vector<BlockHead> BlockFile::heads(std::string_view clauses,
                                        std::span<const Argument> arguments) {
  std::vector<BlockHead> found;
  sql_.run(fmt::format("select * from blocks {}", clauses), arguments, [&](auto row) {
    found.push_back({integer_of(row[0]), static_cast<uint32_t>(integer_of(row[1])),
                     integer_of(row[2]), integer_of(row[3]), integer_of(row[4]), integer_of(row[5]),
                     integer_of(row[6])});
  });
  return found;
}

/// A part that is empty has no row.
void BlockFile::read_part(const BlockHead& block, int64_t part,
                          absl::FunctionRef<void(std::string_view)> read) {
  bool has_row = false;
  sql_.run("select bytes from parts where id = ?", {{block.id * parts_per_block + part}},
           [&](auto row) {
             has_row = true;
             read(row[0]);
           });
  if (!has_row) read({});
}

std::vector<Rank> BlockFile::ranks(const BlockHead& block) {
  std::vector<Rank> all(block.size);
  read_part(block, ranks_part, [&](std::string_view bytes) {
    if (bytes.size() != all.size() * sizeof(Rank)) throw Error("{}: a block is damaged", path_);
    std::memcpy(all.data(), bytes.data(), bytes.size());
  });
  return all;
}

void BlockFile::read_column(const BlockHead& block, Column column,
                            absl::FunctionRef<void(const ColumnPart&)> read) {
  read_part(block, column, [&](std::string_view bytes) { read(ColumnPart(bytes, block.size)); });
}

void BlockFile::read_entries(const BlockHead& block, std::span<const uint32_t> places,
                             absl::FunctionRef<void(const Entry&)> read) {
  std::vector<std::array<std::optional<std::string>, columns.size()>> texts(places.size());
  for (const ColumnKind& kind : columns) {
    read_column(block, kind.column, [&](const ColumnPart& part) {
      for (size_t i = 0; i < places.size(); ++i) texts[i][kind.column] = part.at(places[i]);
    });
  }
  const std::vector<Rank> all_ranks = ranks(block);
  for (size_t i = 0; i < places.size(); ++i) {
    Entry entry{all_ranks[places[i]]};
    std::ranges::copy(texts[i], entry.texts.begin());
    read(entry);
  }
}

void BlockFile::insert(std::string_view app, const BlockBuilder& block) {
  const BlockHead& head = block.head();
  int64_t first_part = 0;
  sql_.run("insert into blocks values (null, ?, ?, ?, ?, ?, ?, ?) returning id",
           {{int64_t{head.size}, head.bytes, head.first_time, head.last_time, head.first_stored,
             head.last_stored, SqliteFile::Bytes{app}}},
           [&](auto row) { first_part = integer_of(row[0]) * parts_per_block; });
  const auto put = [&](int64_t part, std::string_view bytes) {
    if (!bytes.empty())
      sql_.run("insert into parts values (?, ?)", {{first_part + part, SqliteFile::Bytes{bytes}}});
  };
  for (const ColumnKind& kind : columns) put(kind.column, block.part(kind.column, scratch_));
  put(ranks_part, block.ranks());
}

void BlockFile::erase(const BlockHead& block) {
  sql_.run("delete from blocks where id = ?", {{block.id}});
  sql_.run("delete from parts where id >= ? and id < ?",
           {{block.id * parts_per_block, (block.id + 1) * parts_per_block}});
}

}  // namespace setsuna::archive
