#pragma once

#include <string>
#include <string_view>

#include "setsuna/record/batch.hpp"
#include "setsuna/record/value.hpp"

namespace setsuna {

constexpr uint64_t highest_bits = 0x8080808080808080;

/// Of eight bytes, the highest bit of the first that a JSON string must escape, and maybe of later
/// ones. Zero if there is none.
inline uint64_t find_escaped(uint64_t word) {
  constexpr uint64_t ones = 0x0101010101010101;
  const auto below = [](uint64_t bytes, uint64_t limit) { return (bytes - ones * limit) & ~bytes; };
  return (below(word, ' ') | below(word ^ (ones * '"'), 1) | below(word ^ (ones * '\\'), 1)) &
         highest_bits;
}

/// Appends a JSON string. Bytes that are not UTF-8 become U+FFFD.
void append_json(std::string& out, std::string_view text);

/// Appends a string, a number or null.
void append_json(std::string& out, Value value);

/// Appends it as the type that it came as.
void append_json(std::string& out, Field field);

/// Appends `"name":`, after a comma unless it opens its object.
void append_json_key(std::string& out, std::string_view name);

/// Appends records as `{"NAME":"field",…}`. It keeps the names of the last one ready.
class JsonRecordWriter {
 public:
  void append(std::string& out, const Record& record);

 private:
  std::shared_ptr<const Columns> columns_;
  std::vector<std::string> keys_;
  size_t keys_size_ = 0;
};

}  // namespace setsuna
