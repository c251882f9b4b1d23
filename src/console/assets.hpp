#pragma once

#include <span>
#include <string_view>

namespace setsuna {

/// A file of the web pages, built into the program.
struct Asset {
  [[nodiscard]] std::string_view type() const;

  /// Under `web/`.
  std::string_view path;
  std::string_view bytes;
};

/// The build writes it.
std::span<const Asset> all_assets();

/// Null if there is none.
const Asset* find_asset(std::string_view path);

}  // namespace setsuna
