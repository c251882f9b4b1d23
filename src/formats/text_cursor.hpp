#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "setsuna/base/short_text.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {

constexpr auto is_blank = [](char c) { return c == ' ' || c == '\t'; };

inline bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return is_digit(c); });
}

/// Takes pieces off the front of a line.
class TextCursor {
 public:
  explicit TextCursor(std::string_view text) : rest_(text) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  /// What has been taken since `start` was the rest.
  [[nodiscard]] std::string_view taken_since(std::string_view start) const {
    return start.substr(0, start.size() - rest_.size());
  }

  bool skip(std::string_view mark) {
    if (!is_same_text(rest_.substr(0, mark.size()), mark)) return false;
    rest_.remove_prefix(mark.size());
    return true;
  }

  std::string_view take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <typename Test>
  std::string_view take_while(const Test& test) {
    return take(static_cast<size_t>(std::ranges::find_if_not(rest_, test) - rest_.begin()));
  }

  std::string_view digits() {
    return take_while([](char c) { return is_digit(c); });
  }
  void skip_blanks() {
    take_while([](char c) { return is_blank(c); });
  }

  /// The text before the next `mark`, or all of it. The mark is passed too.
  std::string_view until(std::string_view mark) {
    const std::string_view before = take(mark.size() == 1 ? rest_.find(mark[0]) : rest_.find(mark));
    take(mark.size());
    return before;
  }

  /// The text before the next blank. The blanks are passed too.
  std::string_view word() {
    const std::string_view taken = take_while([](char c) { return !is_blank(c); });
    skip_blanks();
    return taken;
  }

  /// What stands between the double quotes that come next, with its backslashes. Nothing if there
  /// is no such pair.
  std::optional<std::string_view> quoted() {
    if (!rest_.starts_with('"')) return std::nullopt;
    for (size_t end = 0; (end = rest_.find('"', end + 1)) != std::string_view::npos;) {
      const size_t backslashes = end - 1 - rest_.find_last_not_of('\\', end - 1);
      if (backslashes % 2 == 0) return take(end + 1).substr(1, end - 1);
    }
    return std::nullopt;
  }

 private:
  std::string_view rest_;
};

}  // namespace setsuna
