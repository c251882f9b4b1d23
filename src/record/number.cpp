#include "setsuna/record/number.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string>
#include <utility>

#include "setsuna/base/text.hpp"
#include "setsuna/record/timestamp.hpp"

namespace setsuna {
namespace {

/// A double holds this many digits exactly, so one division gives the correctly rounded decimal.
constexpr size_t exact_digits = 15;
constexpr std::array<double, exact_digits> powers_of_ten{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                                         1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};

/// The common case, a short text that is wholly `-12.5`. Otherwise NULL.
Value plain_number(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (text.empty() || text.size() > exact_digits) return {};
  int64_t digits = 0;
  size_t decimals = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (is_digit(text[i])) {
      digits = digits * 10 + (text[i] - '0');
    } else if (text[i] == '.' && decimals == 0 && i + 1 < text.size()) {
      decimals = text.size() - i - 1;
    } else {
      return {};
    }
  }
  if (negative) digits = -digits;
  return decimals == 0 ? Value(digits)
                       : Value(static_cast<double>(digits) / powers_of_ten[decimals]);
}

/// Turns full-width forms (U+FF01 to U+FF5E) and the minus sign (U+2212) into ASCII.
std::string narrow(std::string_view text) {
  std::string ascii;
  for (size_t i = 0; i < text.size(); ++i) {
    const std::string_view letter = text.substr(i, 3);
    const bool full_width = letter.size() == 3 && letter >= "！" && letter <= "～";
    if (full_width) {
      ascii += static_cast<char>(' ' + ((letter[1] & 1) << 6) + (letter[2] & 0x3F));
    } else {
      ascii += letter == "−" ? '-' : text[i];
    }
    if (full_width || letter == "−") i += 2;
  }
  return ascii;
}

/// Where the first number in a text stands, and which of its marks is the decimal one.
class Spelling {
 public:
  explicit Spelling(std::string_view text)
      : text_(text),
        begin_(static_cast<size_t>(std::ranges::find_if(text, is_digit) - text.begin())),
        end_(begin_ + digits_at(begin_)) {
    if (!found()) return;
    if (leads_with('.')) {
      decimal_mark_ = --begin_;
    } else {
      take_groups();
      take_fraction();
    }
    take_exponent();
    if (leads_with('-') || leads_with('+')) --begin_;
  }

  [[nodiscard]] bool found() const { return begin_ < text_.size(); }

  [[nodiscard]] bool is_quantity() const {
    const std::string_view before = trim(text_.substr(0, begin_));
    return found() && (before.ends_with('=') || std::ranges::all_of(before, absl::ascii_ispunct)) &&
           std::ranges::none_of(text_.substr(end_), is_digit);
  }

  [[nodiscard]] Value value() const {
    if (const Value plain = plain_number(text_.substr(begin_, end_ - begin_)); !plain.is_null())
      return plain;
    std::string clean;
    for (size_t i = begin_; i < end_; ++i) {
      if (i == decimal_mark_) {
        clean += '.';
      } else if (!is_mark(text_[i]) && text_[i] != '+') {
        clean += text_[i];
      }
    }
    int64_t integer = 0;
    const char* const end = clean.data() + clean.size();
    const auto whole = std::from_chars(clean.data(), end, integer);
    if (whole.ec == std::errc() && whole.ptr == end) return Value(integer);
    double real = 0;
    return absl::SimpleAtod(clean, &real) ? Value(real) : Value();
  }

 private:
  static bool is_mark(char c) { return c == '.' || c == ','; }
  [[nodiscard]] char at(size_t i) const { return i < text_.size() ? text_[i] : '\0'; }

  [[nodiscard]] size_t digits_at(size_t start) const {
    size_t i = start;
    while (is_digit(at(i))) ++i;
    return i - start;
  }

  /// A sign or point belongs to the number unless it joins it to a word, as in `web-01`.
  [[nodiscard]] bool leads_with(char mark) const {
    if (begin_ == 0 || at(begin_ - 1) != mark) return false;
    return begin_ == 1 || !(absl::ascii_isalnum(at(begin_ - 2)) || at(begin_ - 2) == mark);
  }

  /// Thousands: `1,234`, `1.234,5` and `1.234.567`, but not `0,123`, `1.234` or an IPv4 address.
  void take_groups() {
    const char mark = at(end_);
    if (!is_mark(mark) || end_ - begin_ > 3 || at(begin_) == '0') return;
    size_t end = end_;
    int groups = 0;
    for (; at(end) == mark && digits_at(end + 1) == 3; end += 4) ++groups;
    const bool more = is_mark(at(end)) && digits_at(end + 1) > 0;
    if (more && at(end) == mark) return;
    if (mark == ',' || more || groups == 2) end_ = end;
  }

  void take_fraction() {
    const size_t digits = digits_at(end_ + 1);
    if (!is_mark(at(end_)) || digits == 0) return;
    const size_t end = end_ + 1 + digits;
    const bool list = at(end_) == ',' && is_mark(at(end)) && digits_at(end + 1) > 0;
    if (list) return;
    decimal_mark_ = std::exchange(end_, end);
  }

  void take_exponent() {
    if (at(end_) != 'e' && at(end_) != 'E') return;
    const size_t start = end_ + (at(end_ + 1) == '-' || at(end_ + 1) == '+' ? 2 : 1);
    if (const size_t digits = digits_at(start); digits > 0) end_ = start + digits;
  }

  std::string_view text_;
  size_t begin_;
  size_t end_;
  size_t decimal_mark_ = std::string_view::npos;
};

template <typename Read>
Value read_spelling(std::string_view text, const Read& read) {
  const bool may_be_wide =
      std::ranges::any_of(text, [](char c) { return c == '\xEF' || c == '\xE2'; });
  return may_be_wide ? read(Spelling(narrow(text))) : read(Spelling(text));
}

}  // namespace

Value first_number(std::string_view text) {
  if (const Value plain = plain_number(text); !plain.is_null()) return plain;
  if (const auto time = parse_timestamp(text)) return epoch_seconds(*time);
  return read_spelling(text, [](const Spelling& it) { return it.found() ? it.value() : Value(); });
}

bool is_json_number(std::string_view text) {
  // One mark, or either of two.
  const auto skip = [&](std::string_view marks) {
    const bool found =
        !text.empty() && (text.front() == marks.front() || text.front() == marks.back());
    if (found) text.remove_prefix(1);
    return found;
  };
  const auto digits = [&] {
    const size_t before = text.size();
    while (!text.empty() && is_digit(text.front())) text.remove_prefix(1);
    return text.size() < before;
  };
  skip("-");
  if (!skip("0") && !digits()) return false;
  if (skip(".") && !digits()) return false;
  if (skip("eE") && (skip("+-"), !digits())) return false;
  return text.empty();
}

Value quantity(std::string_view text) {
  if (const Value plain = plain_number(text); !plain.is_null()) return plain;
  return read_spelling(text,
                       [](const Spelling& it) { return it.is_quantity() ? it.value() : Value(); });
}

}  // namespace setsuna
