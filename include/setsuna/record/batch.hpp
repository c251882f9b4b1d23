#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "setsuna/base/clock.hpp"
#include "setsuna/base/limits.hpp"
#include "setsuna/record/field.hpp"

namespace setsuna {

/// The names of a record's fields, in order.
using Columns = std::vector<std::string>;

/// COLUMN0, COLUMN1, and so on.
std::shared_ptr<const Columns> numbered_columns(size_t count);

/// The two columns that every stream adds to its records.
constexpr std::string_view row_id_name = "PKEYIDX";
constexpr std::string_view time_name = "C_TIME";

/// Reads the bytes of a batch, wherever they lie. They hold no pointers and need no alignment:
///
///     header | offsets, one per field and one more | types, if any | times | the fields' text, end
///     to end
class BatchView {
 public:
  struct Header {
    uint32_t size;
    uint32_t records;
    uint32_t text_start;
    uint16_t columns;
    /// Offsets take 32 bits, not 16.
    bool wide : 1;
    /// All records share one time.
    bool one_time : 1;
    /// Some field is not text.
    bool typed : 1;
    /// Its one record is the names of the columns of the batches after it.
    bool names : 1;
    uint8_t unused;
  };

  explicit BatchView(const char* bytes) : bytes_(bytes) {}

  [[nodiscard]] std::string_view bytes() const { return {bytes_, header().size}; }
  [[nodiscard]] uint32_t size() const { return header().records; }

  [[nodiscard]] size_t columns() const { return header().columns; }
  [[nodiscard]] bool holds_names() const { return header().names; }

  /// Whether a whole batch lies in so many bytes, going by its header.
  [[nodiscard]] bool fits(size_t available) const {
    if (available < sizeof(Header)) return false;
    const Header head = header();
    return head.records > 0 && head.size <= available && head.text_start <= head.size &&
           types_start(head) < head.text_start;
  }

  /// The same, and all of it can be read. For bytes that this process has not made.
  [[nodiscard]] bool is_sound(size_t available) const;

  [[nodiscard]] Instant time(uint32_t record) const {
    return Instant(Duration(load<int64_t>(time_place(record))));
  }
  /// Where that lies in its bytes. Records may share one.
  [[nodiscard]] size_t time_place(uint32_t record) const {
    const Header head = header();
    return head.text_start - (head.one_time ? 1 : head.records - record) * sizeof(int64_t);
  }

  [[nodiscard]] Field field(uint32_t record, size_t column) const {
    const Header head = header();
    const size_t index = size_t{record} * head.columns + column;
    return {head.wide ? text_of<uint32_t>(index) : text_of<uint16_t>(index),
            head.typed ? load<FieldType>(types_start(head) + index) : FieldType::text};
  }

  /// Calls `visit(column, Field)` for each of a record's fields, which is faster than asking for
  /// each.
  template <typename Visit>
  void for_each_field(uint32_t record, const Visit& visit) const {
    const Header head = header();
    const size_t first = size_t{record} * head.columns;
    const char* const text = bytes_ + head.text_start;
    const size_t types = types_start(head) + first;
    for (size_t column = 0, begin = offset(head, first); column < head.columns; ++column) {
      const size_t end = offset(head, first + column + 1);
      visit(column, Field{{text + begin, end - begin},
                          head.typed ? load<FieldType>(types + column) : FieldType::text});
      begin = end;
    }
  }

  /// The texts of all of a record's fields, end to end.
  [[nodiscard]] std::string_view text(uint32_t record) const {
    const Header head = header();
    const size_t first = size_t{record} * head.columns;
    const size_t begin = offset(head, first);
    return {bytes_ + head.text_start + begin, offset(head, first + head.columns) - begin};
  }

 private:
  template <typename T>
  [[nodiscard]] T load(size_t at) const {
    T item;
    std::memcpy(&item, bytes_ + at, sizeof item);
    return item;
  }

  [[nodiscard]] Header header() const { return load<Header>(0); }

  static size_t types_start(Header head) {
    return sizeof(Header) + (size_t{head.records} * head.columns + 1) *
                                (head.wide ? sizeof(uint32_t) : sizeof(uint16_t));
  }

  [[nodiscard]] size_t offset(Header head, size_t field) const {
    return head.wide ? load<uint32_t>(sizeof(Header) + field * sizeof(uint32_t))
                     : load<uint16_t>(sizeof(Header) + field * sizeof(uint16_t));
  }

  template <typename Offset>
  [[nodiscard]] bool has_rising_offsets(size_t fields) const;

  template <typename Offset>
  [[nodiscard]] std::string_view text_of(size_t field) const {
    const size_t at = sizeof(Header) + field * sizeof(Offset);
    const size_t begin = load<Offset>(at);
    return {bytes_ + header().text_start + begin, load<Offset>(at + sizeof(Offset)) - begin};
  }

  const char* bytes_;
};

/// When a sender says that something happened.
using EventTime = std::chrono::sys_time<std::chrono::nanoseconds>;

/// To the microsecond. None outside the years 1970 to 2106, which Fluentd's can hold.
inline std::optional<EventTime> event_time(double seconds) {
  if (seconds < 0 || seconds > UINT32_MAX) return std::nullopt;
  return EventTime(
      std::chrono::round<std::chrono::microseconds>(std::chrono::duration<double>(seconds)));
}

/// One or more records with the same columns, on their way from an input to the engine.
struct Batch {
  [[nodiscard]] BatchView view() const { return BatchView(bytes.data()); }

  [[nodiscard]] EventTime event_time(uint32_t record) const {
    return event_times.empty() ? view().time(record) : event_times[record];
  }

  /// Gives each record `change(its time)`.
  template <typename Change>
  void change_times(const Change& change) {
    const size_t last = view().time_place(view().size() - 1);
    for (uint32_t record = 0; view().time_place(0) + record * sizeof(Instant) <= last; ++record) {
      const Instant time = change(view().time(record));
      std::memcpy(&bytes[view().time_place(record)], &time, sizeof time);
    }
  }

  std::shared_ptr<const Columns> columns;
  std::string bytes;
  std::string tag;
  /// Empty if the sender gave none: they are then the times of arrival.
  std::vector<EventTime> event_times;
  /// Its records stand for what could not be read.
  bool is_bad = false;
  /// The line of each record. Kept only for `--time`.
  std::vector<int64_t> lines;
  /// The day that bare clocks belong to.
  std::optional<std::chrono::sys_days> date;
  /// Each record as it arrived. Kept only for `-debug`.
  std::vector<std::string> originals;
};

/// Where inputs put their batches.
class BatchSink {
 public:
  virtual ~BatchSink() = default;
  /// Waits while the receiver is behind. Returns whether the batch will be handled.
  virtual bool accept(Batch batch) = 0;
};

struct BatchList final : BatchSink {
  bool accept(Batch batch) override {
    batches.push_back(std::move(batch));
    return true;
  }

  std::vector<Batch> batches;
};

/// One record of a batch, with its names.
struct Record {
  [[nodiscard]] Field field(size_t column) const { return batch.field(index, column); }

  const std::shared_ptr<const Columns>& columns;
  BatchView batch;
  uint32_t index;
};

}  // namespace setsuna
