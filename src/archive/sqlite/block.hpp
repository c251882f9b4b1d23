#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "setsuna/archive/entry.hpp"

/// A block is up to some thousand entries of one app. It is stored in parts, one for each column
/// and one for the ranks, so that a search reads only the bytes that it asks about.
namespace setsuna::archive {

/// The number of the part that holds the Ranks, end to end. The others have their Column's.
constexpr int64_t ranks_part = 63;
constexpr int64_t parts_per_block = 64;

/// What is known of a block without reading its parts.
struct BlockHead {
  int64_t id = 0;
  uint32_t size = 0;
  /// Of all its parts.
  int64_t bytes = 0;
  int64_t first_time = INT64_MAX;
  int64_t last_time = INT64_MIN;
  int64_t first_stored = INT64_MAX;
  int64_t last_stored = INT64_MIN;
};

/// Reads the part of one column. That is empty if all its values are NULL, and else:
///
///     where each value ends, in 32 bits, of which the highest stands for NULL | the values
class ColumnPart {
 public:
  static constexpr uint32_t null_bit = 1U << 31U;

  /// Throws Error if it is too short for its entries.
  ColumnPart(std::string_view bytes, uint32_t entries);

  [[nodiscard]] Text at(uint32_t index) const {
    if (ends_.empty() || (load(index) & null_bit) != 0) return std::nullopt;
    const uint32_t start = index == 0 ? 0 : end_of(index - 1);
    return values_.substr(start, end_of(index) - start);
  }

  /// Keeps the places whose value is this text, which is not empty.
  void keep_equal(std::string_view text, std::vector<uint32_t>& places) const;
  /// Sets the mark of each entry whose value holds a text, which is not empty.
  void mark_holders(std::string_view text, std::vector<bool>& marks) const;

 private:
  [[nodiscard]] uint32_t load(uint32_t index) const {
    uint32_t end = 0;
    std::memcpy(&end, &ends_[index * sizeof end], sizeof end);
    return end;
  }
  [[nodiscard]] uint32_t end_of(uint32_t index) const { return load(index) & ~null_bit; }

  std::string_view ends_;
  std::string_view values_;
};

class BlockBuilder {
 public:
  void add(const Entry& entry);

  [[nodiscard]] const BlockHead& head() const { return head_; }
  /// Whether the entries of another block would leave it within its size.
  [[nodiscard]] bool has_room_for(const BlockHead& other) const {
    return head_.size + other.size < most_entries && head_.bytes + other.bytes < most_bytes;
  }
  [[nodiscard]] bool is_full() const { return !has_room_for({}); }

  [[nodiscard]] std::string_view ranks() const;
  /// It lasts until `scratch` changes.
  std::string_view part(Column column, std::string& scratch) const;

 private:
  // A page of rows may come from as many blocks, and each is then read whole.
  static constexpr uint32_t most_entries = 4096;
  static constexpr int64_t most_bytes = 1 << 20;

  struct Values {
    std::vector<uint32_t> ends;
    std::string text;
    bool has_any = false;
  };

  BlockHead head_;
  std::vector<Rank> ranks_;
  std::array<Values, columns.size()> values_;
};

}  // namespace setsuna::archive
