#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>

#include "block_file.hpp"
#include "setsuna/base/clock.hpp"

namespace setsuna::archive {

/// Puts the entries of one load into blocks, and their names into the lists. The file is in a
/// transaction.
class BlockWriter {
 public:
  /// See `make_sqlite_store`.
  BlockWriter(BlockFile& file, Duration span) : file_(file), span_(span) {}

  void add(const Entry& entry);
  void finish();

 private:
  /// A list's column, the values of its parents, and a value.
  using Name = std::pair<Column, std::array<std::string_view, 4>>;

  void write(std::string_view app, BlockBuilder& block);
  void absorb_small_blocks(std::string_view app, BlockBuilder& block);
  void note_names(const Entry& entry);

  BlockFile& file_;
  Duration span_;
  /// By app.
  std::map<std::string, BlockBuilder, std::less<>> open_;
  /// With the last arrival of each. Their texts are in `texts_`.
  absl::flat_hash_map<Name, int64_t> names_;
  std::deque<std::string> texts_;
};

}  // namespace setsuna::archive
