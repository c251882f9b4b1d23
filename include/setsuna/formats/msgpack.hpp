#pragma once

#include <endian.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "setsuna/base/limits.hpp"
#include "setsuna/record/batch.hpp"

namespace setsuna::msgpack {

/// No number is longer, and no start of anything else.
constexpr size_t longest_head = 9;

enum class Type : uint8_t {
  nil,
  boolean,
  natural,
  integer,
  single,
  real,
  text,
  extension,
  array,
  map
};

/// Of the eight bytes of Fluentd's extension.
inline EventTime load_event_time(const char* bytes) {
  std::array<uint32_t, 2> parts{};
  std::memcpy(parts.data(), bytes, sizeof parts);
  return EventTime(std::chrono::seconds(be32toh(parts[0])) +
                   std::chrono::nanoseconds(be32toh(parts[1])));
}

/// A value, or the start of an array or a map. A str and a bin are both text.
struct Item {
  [[nodiscard]] bool is_scalar() const { return type < Type::extension; }
  /// How many values follow as part of it.
  [[nodiscard]] uint64_t members() const {
    if (type == Type::map) return 2 * number;
    return type == Type::array ? number : 0;
  }

  [[nodiscard]] std::string_view text() const { return {data, number}; }
  /// If it is Fluentd's extension for one.
  [[nodiscard]] std::optional<EventTime> event_time() const;
  /// A scalar as a field. A number is spelled in `scratch`.
  [[nodiscard]] Field field(std::string& scratch) const;

  Type type;
  /// Its bits, its length or its count.
  uint64_t number;
  /// Where a text's bytes start.
  const char* data;
};

/// Walks through bytes that a Framer has found to be whole.
class Reader {
 public:
  explicit Reader(const char* bytes) : next_(bytes) {}

  Item next() {
    // Nearly everything in a record is a short text or a small number.
    const auto first = static_cast<uint8_t>(*next_);
    if (first < 0x80) return {Type::natural, first, ++next_};
    if (first < 0xA0) return {first < 0x90 ? Type::map : Type::array, first & 0x0FU, ++next_};
    if (first == 0xCD) {
      next_ += 3;
      return {Type::natural,
              uint64_t{static_cast<uint8_t>(next_[-2])} << 8U | static_cast<uint8_t>(next_[-1]),
              next_};
    }
    if (first >= 0xC0) return read_any();
    const Item item{Type::text, first & 0x1FU, next_ + 1};
    next_ = item.data + item.number;
    return item;
  }
  /// Whether `next` is safe on bytes that have not been framed, and that have a head's room after
  /// `last`. A text that it gives is there only if this then holds again.
  [[nodiscard]] bool is_before(const char* last) const {
    return next_ <= last && *next_ != invalid_code;
  }

  [[nodiscard]] const char* place() const { return next_; }

  /// Passes a whole value, and returns its bytes.
  std::string_view skip();

 private:
  static constexpr char invalid_code = '\xC1';

  Item read_any();

  const char* next_;
};

/// Finds where each value of a stream ends. It goes on where it was when more bytes have come, and
/// refuses a value as soon as a declared length shows it to be past a limit.
class Framer {
 public:
  /// The size of the value that `bytes` start with, once it is whole. Until then, each call must
  /// get the same bytes and more. Throws Error.
  std::optional<size_t> measure(std::string_view bytes);

 private:
  size_t size_ = 0;
  size_t depth_ = 0;
  /// How many values the innermost open array or map still lacks, and each of those around it.
  uint64_t lacking_ = 1;
  std::array<uint64_t, max_nesting + 1> outer_lacking_{};
};

}  // namespace setsuna::msgpack
