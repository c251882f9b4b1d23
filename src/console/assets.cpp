#include "assets.hpp"

#include <algorithm>

namespace setsuna {

std::string_view Asset::type() const {
  if (path.ends_with(".html")) return "text/html; charset=utf-8";
  if (path.ends_with(".css")) return "text/css; charset=utf-8";
  return path.ends_with(".svg") ? "image/svg+xml" : "text/javascript; charset=utf-8";
}

const Asset* find_asset(std::string_view path) {
  const std::span<const Asset> all = all_assets();
  const auto found = std::ranges::find(all, path, &Asset::path);
  return found != all.end() ? &*found : nullptr;
}

}  // namespace setsuna
