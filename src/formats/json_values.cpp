#include "setsuna/formats/json_values.hpp"

#include <utility>

#include "setsuna/base/limits.hpp"

namespace setsuna {

std::optional<size_t> JsonFramer::measure(std::string_view bytes) {
  while (size_ < bytes.size()) {
    const char c = bytes[size_++];
    if (in_string_ && c == '\\') {
      ++size_;
    } else if (c == '"') {
      in_string_ = !in_string_;
    } else if (!in_string_ && (c == '[' || c == '{')) {
      check_nesting(++depth_);
    } else if (!in_string_ && (c == ']' || c == '}') && depth_ > 0 && --depth_ == 0) {
      return std::exchange(size_, 0);
    }
    if (depth_ == 0 && static_cast<unsigned char>(c) > ' ') throw Error("it is not a JSON array");
  }
  check_message_size(size_);
  return std::nullopt;
}

}  // namespace setsuna
