#pragma once

#include <array>
#include <deque>

#include "expression.hpp"
#include "key_table.hpp"

namespace setsuna::sql {

/// Files the rows of a range under their keys, and remembers where until they leave.
///
/// In a table that outgrows the cache, each row would wait for memory several times over. But the
/// rows that come and go next are known, so what they will need is fetched ahead, side by side.
/// `Kept::prefetch` does that for what a Kept points to.
template <typename Kept>
class Members {
 public:
  using Map = KeyMap<Kept>;
  using Entry = typename Map::Entry;

  Members(KeyTable<Kept>& table, RowKey key, const Window& stream)
      : table_(table), key_(std::move(key)), stream_(stream) {}

  /// Also gives whether the key is new.
  std::pair<Entry*, bool> enter(Row row) {
    if (table_.entries().size() > cached_keys && row.id() >= fetched_ && key_.is_direct())
      fetch_from(row.id());
    const auto filed = table_.find_or_add(key_.of(row));
    entries_.push_back(filed.first);
    return filed;
  }

  /// Gives the key of the oldest row.
  Entry& leave() {
    if (table_.entries().size() > cached_keys && entries_.size() > ahead) {
      Map::prefetch(*entries_[ahead]);
      entries_[ahead / 2]->kept.prefetch();
      table_.entries().prefetch_slot(entries_[ahead / 2]->hash);
    }
    Entry& oldest = *entries_.front();
    entries_.pop_front();
    return oldest;
  }

  [[nodiscard]] bool empty() const { return entries_.empty(); }

 private:
  static constexpr size_t cached_keys = 4096;
  static constexpr size_t ahead = 16;

  void fetch_from(RowId first) {
    fetched_ = std::min(first + RowId{ahead}, stream_.stored_end());
    const auto count = static_cast<size_t>(fetched_ - first);
    std::array<size_t, ahead> hashes{};
    std::array<const Entry*, ahead> found{};
    for (size_t i = 0; i < count; ++i) {
      hashes[i] = Map::hash_of(key_.of(rows_.at(first + static_cast<RowId>(i))));
      table_.entries().prefetch_slot(hashes[i]);
    }
    for (size_t i = 0; i < count; ++i) {
      found[i] = table_.entries().find_hash(hashes[i]);
      if (found[i] != nullptr) Map::prefetch(*found[i]);
    }
    for (const Entry* entry : found) {
      if (entry != nullptr) entry->kept.prefetch();
    }
  }

  KeyTable<Kept>& table_;
  RowKey key_;
  const Window& stream_;
  Window::Cursor rows_{stream_};
  /// The rows before it have been fetched for.
  RowId fetched_ = 0;
  /// For each row, oldest first.
  std::deque<Entry*> entries_;
};

}  // namespace setsuna::sql
