#pragma once

#include <cstring>
#include <string_view>

/// Most fields and names are a few bytes, for which two moves that overlap are far cheaper than a
/// call of memcpy or memcmp.
namespace setsuna {

/// Calls `work(offset, size)` for pieces that together cover a text. Those of a short one have
/// constant sizes.
template <typename Work>
[[gnu::always_inline]] inline void cover(size_t size, const Work& work) {
  const auto both_ends = [&](auto piece) {
    work(0, piece);
    work(size - piece, piece);
  };
  if (size > 16) {
    work(0, size);
  } else if (size >= 8) {
    both_ends(std::integral_constant<size_t, 8>());
  } else if (size >= 4) {
    both_ends(std::integral_constant<size_t, 4>());
  } else if (size >= 2) {
    both_ends(std::integral_constant<size_t, 2>());
  } else if (size == 1) {
    work(0, size_t{1});
  }
}

inline void copy_text(char* to, std::string_view text) {
  cover(text.size(), [&](size_t at, auto size) { std::memcpy(to + at, text.data() + at, size); });
}

inline bool is_same_text(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  bool is_same = true;
  cover(a.size(), [&](size_t at, auto size) {
    is_same = is_same && std::memcmp(a.data() + at, b.data() + at, size) == 0;
  });
  return is_same;
}

}  // namespace setsuna
