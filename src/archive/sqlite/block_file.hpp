#pragma once

#include <absl/functional/function_ref.h>

#include <filesystem>
#include <memory>

#include "block.hpp"
#include "setsuna/base/sqlite_file.hpp"

namespace setsuna::archive {

/// A connection to an archive's database, and its blocks. All of it throws Error.
class BlockFile {
 public:
  /// Makes it if there is none.
  static std::unique_ptr<BlockFile> create(const std::filesystem::path& path, bool syncs);
  /// Null if there is none.
  static std::unique_ptr<BlockFile> open(const std::filesystem::path& path);

  explicit BlockFile(const std::filesystem::path& path);

  [[nodiscard]] SqliteFile& sql() { return sql_; }

  /// Of the blocks that some clauses of a SELECT pick.
  std::vector<BlockHead> heads(std::string_view clauses,
                               std::span<const SqliteFile::Argument> arguments);
  std::vector<Rank> ranks(const BlockHead& block);
  /// The part lasts until `read` returns.
  void read_column(const BlockHead& block, Column column,
                   absl::FunctionRef<void(const ColumnPart&)> read);
  /// The same, for the entries at these places.
  void read_entries(const BlockHead& block, std::span<const uint32_t> places,
                    absl::FunctionRef<void(const Entry&)> read);

  void insert(std::string_view app, const BlockBuilder& block);
  void erase(const BlockHead& block);

 private:
  /// Throws Error for a later one. 0 until it has its tables.
  int64_t version();
  void read_part(const BlockHead& block, int64_t part,
                 absl::FunctionRef<void(std::string_view)> read);

  std::string path_;
  SqliteFile sql_;
  std::string scratch_;
};

/// A number in a row of an SqliteFile.
int64_t integer_of(std::string_view digits);
/// 0, 1, 2 and so on.
std::vector<uint32_t> all_places(const BlockHead& block);

}  // namespace setsuna::archive
