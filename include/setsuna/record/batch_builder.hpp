#pragma once

#include <charconv>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "setsuna/base/short_text.hpp"
#include "setsuna/record/batch.hpp"

namespace setsuna {

/// Collects records field by field. Its buffers are reused, so a field allocates nothing.
class BatchBuilder {
 public:
  /// Past this much text a batch needs wide offsets, so hand it over before then if you can.
  static constexpr size_t narrow_text = UINT16_MAX;

  /// Bare space for a loop that writes many fields at once. A field's bytes go to `text[size]`
  /// onwards, and the `size` after each field goes to the next of `ends`.
  struct Room {
    char* text;
    uint32_t size;
    uint32_t* ends;
  };

  /// Adds a field to the open record.
  void add(std::string_view text) {
    const Room space = room(text.size(), 1);
    copy_text(space.text + space.size, text);
    *space.ends = space.size + static_cast<uint32_t>(text.size());
    ++fields_;
  }

  void add(Field field) {
    add(field.text);
    if (field.type != FieldType::text) set_last_type(field.type);
  }

  void add_number(uint64_t number) {
    constexpr size_t most_digits = 20;
    const Room space = room(most_digits, 1);
    char* const start = space.text + space.size;
    *space.ends =
        static_cast<uint32_t>(std::to_chars(start, start + most_digits, number).ptr - space.text);
    ++fields_;
    set_last_type(FieldType::number);
  }

  /// Adds the fields of a record of another batch.
  void add_all(BatchView batch, uint32_t record) {
    for (size_t column = 0; column < batch.columns(); ++column) add(batch.field(record, column));
  }

  /// Space for up to this much more, until the next call. `keep` says how many fields were written.
  Room room(size_t bytes, size_t fields) {
    if (text_size() + bytes >= text_.size()) text_.resize(2 * (text_size() + bytes) + 1);
    if (fields_ + fields >= offsets_.size()) offsets_.resize(2 * (fields_ + fields));
    return {text_.data(), text_size(), &offsets_[fields_ + 1]};
  }
  void keep(size_t fields) { fields_ += fields; }

  /// How many fields the open record has.
  [[nodiscard]] size_t open_fields() const { return fields_ - closed_fields_; }

  void end_record(Instant time) {
    times_.push_back(time);
    closed_fields_ = fields_;
  }
  void drop_record() {
    fields_ = closed_fields_;
    for (; typed_fields_ > fields_; --typed_fields_) types_[typed_fields_ - 1] = FieldType::text;
  }

  [[nodiscard]] bool empty() const { return times_.empty(); }
  [[nodiscard]] size_t records() const { return times_.size(); }
  /// Time to hand over, for a caller that does not know how long its next record is.
  [[nodiscard]] bool is_full() const { return text_size() + fields_ > narrow_text * 3 / 4; }
  [[nodiscard]] uint32_t text_size() const { return offsets_[fields_]; }

  /// Gives the ended records more columns, in which they are absent. `is_old` has one for each
  /// column from now on. No record is open.
  void widen(const std::vector<bool>& is_old);

  /// Packs the ended records, each of which has one field for each column, and starts afresh.
  Batch finish(std::shared_ptr<const Columns> columns);

 private:
  void set_last_type(FieldType type) {
    if (fields_ > types_.size()) types_.resize(offsets_.size(), FieldType::text);
    types_[fields_ - 1] = type;
    typed_fields_ = fields_;
  }

  std::vector<char> text_;
  std::vector<uint32_t> offsets_{0, 0};
  /// All but the first `typed_fields_` are text.
  std::vector<FieldType> types_;
  size_t typed_fields_ = 0;
  std::vector<Instant> times_;
  size_t fields_ = 0;
  size_t closed_fields_ = 0;
};

/// Texts as the bytes of a batch that `holds_names`, and back.
std::string pack_names(const Columns& names);
Columns unpack_names(BatchView packed);

}  // namespace setsuna
