#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "setsuna/base/clock.hpp"

namespace setsuna {

/// The one declaration of a setting: it feeds parsing, `--help` and "did you mean".
template <typename Settings>
struct Option {
  enum class Use { once, repeatable };

  /// As shown in help. It is accepted with one dash or two.
  std::string_view name;
  /// What help calls its value. A switch has none, and gets "true" if none is given.
  std::string_view value;
  std::string_view help;
  /// Throws Error for a bad value.
  void (*set)(Settings&, std::string_view);
  Use use = Use::once;
};

// Readers of option values. Letter case is free, and each throws Error.

/// Without white space around it, and not empty.
std::string_view parse_text(std::string_view text);
/// With commas or spaces between. With commas or quotes, a name may hold spaces.
std::vector<std::string> parse_names(std::string_view text);
/// Longer than 0.
Duration parse_length(std::string_view text);
/// Bytes, or a number with `k`, `m`, `g` or `t` for powers of 1,024. At least 1.
int64_t parse_size(std::string_view text, int64_t most);
/// It has no placeholder, such as `${tag}`.
std::string parse_fixed_name(std::string_view text);
int parse_port(std::string_view text);
bool parse_switch(std::string_view text);
int64_t parse_integer(std::string_view text, int64_t least, int64_t most);
/// The position of `text` among `choices`.
size_t parse_choice(std::string_view text, std::initializer_list<std::string_view> choices);

}  // namespace setsuna
