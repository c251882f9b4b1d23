#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "setsuna/base/clock.hpp"
#include "setsuna/record/value.hpp"

namespace setsuna {

/// The names of a record's fields, in order.
using Columns = std::vector<std::string>;

constexpr size_t max_columns = 1000;

/// The two columns that every stream adds to its records.
constexpr std::string_view row_id_name = "PKEYIDX";
constexpr std::string_view time_name = "C_TIME";

/// Reads the bytes of a batch, wherever they lie. They hold no pointers and need no alignment:
///
///     header | offsets, one per field and one more | times | the fields' text, end to end
class BatchView {
 public:
  struct Header {
    uint32_t size;
    uint32_t records;
    uint32_t text_start;
    uint16_t columns;
    /// Offsets take 32 bits, not 16.
    bool wide;
    /// All records share one time.
    bool one_time;
  };

  explicit BatchView(const char* bytes) : bytes_(bytes) {}

  [[nodiscard]] std::string_view bytes() const { return {bytes_, header().size}; }
  [[nodiscard]] uint32_t size() const { return header().records; }

  [[nodiscard]] Instant time(uint32_t record) const {
    const Header head = header();
    const size_t from_end = head.one_time ? 1 : head.records - record;
    return Instant(Duration(load<int64_t>(head.text_start - from_end * sizeof(int64_t))));
  }

  [[nodiscard]] std::string_view text(uint32_t record, size_t column) const {
    const size_t field = size_t{record} * header().columns + column;
    return header().wide ? text_of<uint32_t>(field) : text_of<uint16_t>(field);
  }

  [[nodiscard]] Value value(uint32_t record, size_t column) const {
    return Value(text(record, column));
  }

 private:
  template <typename T>
  [[nodiscard]] T load(size_t at) const {
    T item;
    std::memcpy(&item, bytes_ + at, sizeof item);
    return item;
  }

  [[nodiscard]] Header header() const { return load<Header>(0); }

  template <typename Offset>
  [[nodiscard]] std::string_view text_of(size_t field) const {
    const size_t at = sizeof(Header) + field * sizeof(Offset);
    const size_t begin = load<Offset>(at);
    return {bytes_ + header().text_start + begin, load<Offset>(at + sizeof(Offset)) - begin};
  }

  const char* bytes_;
};

/// One or more records with the same columns, on their way from an input to the engine.
struct Batch {
  [[nodiscard]] BatchView view() const { return BatchView(bytes.data()); }

  std::shared_ptr<const Columns> columns;
  std::string bytes;
  /// Each record as it arrived. Kept only for `-debug`.
  std::vector<std::string> originals;
};

/// Where inputs put their batches.
class BatchSink {
 public:
  virtual ~BatchSink() = default;
  /// Waits while the receiver is behind.
  virtual void accept(Batch batch) = 0;
};

/// One record of a batch, with its names.
struct Record {
  [[nodiscard]] std::string_view text(size_t column) const { return batch.text(index, column); }

  const std::shared_ptr<const Columns>& columns;
  BatchView batch;
  uint32_t index;
};

}  // namespace setsuna
