#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "setsuna/record/batch.hpp"

namespace setsuna {

/// Which columns to add from the rows that have certain values.
struct Criterion {
  /// Reads `{"key":{…},"values":[…]}`. Throws Error.
  static Criterion parse(std::string_view json);

  std::vector<std::pair<std::string, std::string>> key;
  Columns values;
};

/// The rows of CSV files that have the same header.
class LookupTable {
 public:
  /// Places of the table's columns.
  using KeyColumns = absl::InlinedVector<uint32_t, 4>;
  using KeyTexts = absl::InlinedVector<std::string_view, 4>;

  /// In one piece of memory: its criterion, the end of each cell, and their texts.
  class Row {
   public:
    Row() = default;
    explicit Row(const char* bytes) : bytes_(bytes) {}

    explicit operator bool() const { return bytes_ != nullptr; }
    /// The place of the first that fits it, or their number.
    [[nodiscard]] uint32_t criterion() const { return word(0); }
    [[nodiscard]] std::string_view cell(uint32_t column) const {
      return {bytes_ + word(column + 1), word(column + 2) - word(column + 1)};
    }
    void prefetch() const {
      __builtin_prefetch(bytes_);
      __builtin_prefetch(bytes_ + 63);
    }

   private:
    [[nodiscard]] uint32_t word(size_t place) const {
      uint32_t number = 0;
      std::memcpy(&number, bytes_ + place * sizeof number, sizeof number);
      return number;
    }

    const char* bytes_ = nullptr;
  };

  /// Finds the first row that has some texts in some columns. The three steps let many searches
  /// wait for memory side by side.
  class Index {
   public:
    Index(const LookupTable& table, KeyColumns columns);

    static size_t hash_of(const KeyTexts& key);
    void prefetch(size_t hash) const { rows_.prefetch(hash); }
    /// A row that may be it, or none if there is none.
    [[nodiscard]] Row guess(size_t hash) const {
      const auto found = rows_.find(hash);
      return found == rows_.end() ? Row() : found->second;
    }
    [[nodiscard]] Row confirm(Row guessed, size_t hash, const KeyTexts& key) const;

   private:
    [[nodiscard]] bool has_key(Row row, const KeyTexts& key) const;

    KeyColumns columns_;
    /// By hash. A key whose hash is taken has the next.
    absl::flat_hash_map<size_t, Row, std::identity> rows_;
  };

  explicit LookupTable(Columns columns) : columns_(std::move(columns)) {}

  [[nodiscard]] const Columns& columns() const { return columns_; }
  /// Before the first index is made. The batch has its columns.
  void add(BatchView rows, const std::vector<Criterion>& criteria);
  /// It is made when it is first asked for.
  const Index& index(const KeyColumns& columns) {
    return indexes_.try_emplace(columns, *this, columns).first->second;
  }

 private:
  Columns columns_;
  std::string bytes_;
  std::vector<size_t> starts_;
  std::map<KeyColumns, Index> indexes_;
};

}  // namespace setsuna
