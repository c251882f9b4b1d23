#include "setsuna/base/letters.hpp"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <climits>
#include <clocale>
#include <cwchar>
#include <cwctype>
#include <optional>

namespace setsuna {
namespace {

/// Calls `take(bytes, letter)` for each letter, and with no letter for each byte that is part of
/// none.
template <typename Take>
void for_each_letter(std::string_view text, const Take& take) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t usual = uselocale(utf8);
  while (!text.empty()) {
    wchar_t letter = 0;
    std::mbstate_t state{};
    const size_t read = std::mbrtowc(&letter, text.data(), text.size(), &state);
    const bool valid = read <= text.size();
    const size_t size = valid ? std::max<size_t>(read, 1) : 1;
    take(text.substr(0, size), valid ? std::optional(letter) : std::nullopt);
    text.remove_prefix(size);
  }
  uselocale(usual);
}

}  // namespace

std::string upper_case(std::string_view text) {
  if (std::ranges::all_of(text, absl::ascii_isascii))
    return absl::AsciiStrToUpper(std::string(text));
  std::string upper;
  for_each_letter(text, [&](std::string_view bytes, std::optional<wchar_t> letter) {
    std::array<char, MB_LEN_MAX> spelled{};
    std::mbstate_t state{};
    if (letter)
      bytes = {spelled.data(),
               std::wcrtomb(spelled.data(), static_cast<wchar_t>(std::towupper(*letter)), &state)};
    upper += bytes;
  });
  return upper;
}

std::string mended(std::string_view text) {
  std::string whole;
  for_each_letter(text, [&](std::string_view bytes, std::optional<wchar_t> letter) {
    whole += letter ? bytes : "\uFFFD";
  });
  return whole;
}

std::string printable(std::string_view text, std::string_view kept) {
  if (std::ranges::all_of(text, absl::ascii_isprint)) return std::string(text);
  std::string shown;
  for_each_letter(text, [&](std::string_view bytes, std::optional<wchar_t> letter) {
    if (letter && (std::iswcntrl(*letter) == 0 || kept.find(bytes) != std::string_view::npos)) {
      shown += bytes;
      return;
    }
    for (const unsigned char byte : bytes) shown += fmt::format("\\x{:02x}", byte);
  });
  return shown;
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  for_each_letter(text, [&](std::string_view /*bytes*/, std::optional<wchar_t> letter) {
    const int cells = letter ? wcwidth(*letter) : 1;
    width += cells < 0 ? 1 : static_cast<size_t>(cells);
  });
  return width;
}

}  // namespace setsuna
