#pragma once

#include <string>
#include <string_view>

namespace setsuna {

inline bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

/// Unpacks one or more gzip members. Throws Error if they are damaged or cut short, and TooLarge as
/// soon as the result passes the limit for a message.
std::string gunzip(std::string_view packed);

/// As one member. The same text always gives the same bytes.
std::string gzip(std::string_view text);

}  // namespace setsuna
