#pragma once

#include <cstddef>
#include <cstdint>

#include "setsuna/base/error.hpp"

namespace setsuna {

constexpr size_t max_columns = 1000;
constexpr size_t max_record_bytes = 16UL << 20;
constexpr size_t max_message_bytes = 32UL << 20;
constexpr size_t max_nesting = 64;

class TooLarge : public Error {
 public:
  using Error::Error;
};

// Each throws Error past its limit.

inline void check_message_size(uint64_t bytes) {
  if (bytes > max_message_bytes) throw TooLarge("the message is larger than the limit of 32 MiB");
}

inline void check_tag(std::string_view tag) {
  if (tag.size() > 1024) throw Error("its tag is longer than the limit of 1,024 bytes");
}

inline void check_nesting(size_t depth) {
  if (depth > max_nesting) throw Error("it is nested deeper than the limit of {}", max_nesting);
}

inline void check_column_count(uint64_t columns) {
  if (columns > max_columns) throw Error("it has more columns than the limit of {}", max_columns);
}

}  // namespace setsuna
