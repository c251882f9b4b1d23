#pragma once

#include <string_view>

namespace setsuna {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// The size of the one that a text starts with, or 0.
inline size_t byte_order_mark_in(std::string_view text) {
  return text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
}

}  // namespace setsuna
