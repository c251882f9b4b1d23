#pragma once

#include <cstring>

#include "setsuna/archive/entry.hpp"
#include "setsuna/base/error.hpp"
#include "setsuna/base/varint.hpp"

/// ClickHouse's format RowBinary, in which a text is its bytes, whatever they are.
namespace setsuna::archive {

template <typename Integer>
void append_integer(std::string& out, Integer number) {
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

inline void append_string(std::string& out, std::string_view text) {
  append_varint(out, text.size());
  out += text;
}

/// Before the value of a Nullable. Returns whether that must follow.
inline bool append_presence(std::string& out, bool is_present) {
  out += is_present ? '\0' : '\1';
  return is_present;
}

/// Each throws Error at the end of the bytes.
class RowReader {
 public:
  explicit RowReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  template <typename Integer>
  Integer integer() {
    Integer number = 0;
    std::memcpy(&number, take(sizeof number).data(), sizeof number);
    return number;
  }

  std::string_view string() { return take(take_varint(rest_)); }

  Text nullable_string() { return integer<uint8_t>() == 0 ? Text(string()) : std::nullopt; }

 private:
  std::string_view take(size_t size) {
    if (size > rest_.size()) throw Error("it does not answer as ClickHouse does");
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  std::string_view rest_;
};

}  // namespace setsuna::archive
