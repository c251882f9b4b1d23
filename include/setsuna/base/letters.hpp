#pragma once

#include <string>
#include <string_view>

/// Text as letters, in UTF-8 whatever the locale.
namespace setsuna {

/// Upper case in any script. Text that is not UTF-8 has only its ASCII letters changed.
std::string upper_case(std::string_view text);

/// With `\xNN` for each byte that is a control character or not UTF-8, except those in `kept`, so
/// that a terminal shows it and does not obey it.
std::string printable(std::string_view text, std::string_view kept = "");

/// With U+FFFD for each byte that is not UTF-8.
std::string mended(std::string_view text);

/// How many cells of a terminal a printable text takes.
size_t display_width(std::string_view text);

}  // namespace setsuna
