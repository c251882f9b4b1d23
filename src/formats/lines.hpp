#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "setsuna/base/byte_order_mark.hpp"
#include "setsuna/base/error.hpp"
#include "setsuna/base/limits.hpp"

namespace setsuna {

struct Line {
  /// Without its line end. Of a line that is too long, only the start.
  std::string_view text;
  /// From 1.
  int64_t number;
  bool too_long = false;
  /// How many bytes past its end may be read, for loads of a fixed size.
  size_t readable_after = 0;
  bool ends_in_crlf = false;
};

inline Error ends_in_cr_alone() {
  return Error("the input's lines end in CR alone\n  convert them first: tr '\\r' '\\n'");
}

/// Cuts bytes into lines, at LF or CRLF, and drops a byte-order mark.
class LineCutter {
 public:
  /// Calls `take(Line)` for each line that these bytes finish, or make too long.
  template <typename Take>
  void cut(std::string_view bytes, const Take& take) {
    while (!bytes.empty()) {
      const size_t end = bytes.find('\n');
      const bool ended = end != std::string_view::npos;
      const std::string_view piece = bytes.substr(0, end);
      bytes.remove_prefix(piece.size() + (ended ? 1 : 0));
      if (discarding_) {
        discarding_ = !ended;
      } else if (ended && partial_.empty()) {
        take(make_line(piece, bytes.size()));
      } else {
        partial_ += piece;
        discarding_ = !ended && partial_.size() > max_record_bytes + 1;
        if (ended || discarding_) flush(take);
      }
    }
  }

  [[nodiscard]] int64_t whole_lines() const { return count_ - (discarding_ ? 1 : 0); }
  [[nodiscard]] size_t partial_bytes() const { return partial_.size(); }

  /// Takes an unfinished line as a whole one.
  template <typename Take>
  void flush(const Take& take) {
    if (partial_.empty()) return;
    const std::string text = std::exchange(partial_, {});
    take(make_line(text, 0));
  }

 private:
  Line make_line(std::string_view text, size_t readable_after) {
    text.remove_prefix(byte_order_mark_in(text));
    const bool crlf = text.ends_with('\r');
    if (crlf) text.remove_suffix(1);
    return {text, ++count_, text.size() > max_record_bytes, readable_after, crlf};
  }

  std::string partial_;
  int64_t count_ = 0;
  bool discarding_ = false;
};

}  // namespace setsuna
