#include "copies.hpp"

#include "setsuna/base/files.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

using namespace std::chrono_literals;

/// How soon after its last byte the original of a copy is truncated, and how long that may go
/// unnoticed.
constexpr Duration truncation_patience = 3s;
constexpr Duration memory = 1min;

bool starts_alike(std::string_view a, std::string_view b) {
  return !a.empty() && !b.empty() && (a.starts_with(b) || b.starts_with(a));
}

}  // namespace

bool is_named_after(std::string_view path, std::string_view original) {
  const size_t dot = original.rfind('.');
  const auto fits = [&](size_t cut) {
    const std::string_view end = original.substr(cut);
    if (path.size() < original.size() + 2 || !path.starts_with(original.substr(0, cut)) ||
        !path.ends_with(end))
      return false;
    return std::string_view(".-_").find(path[cut]) != std::string_view::npos &&
           (end.empty() || is_digit(path[cut + 1]));
  };
  return fits(original.size()) || (dot != std::string_view::npos && fits(dot));
}

std::optional<off_t> copied_bytes(const Descriptor& file, FollowedFile& original) {
  struct stat status {};
  fstat(file.number(), &status);
  const std::string head = read_at(file, 0, Position::head_bytes);
  if (head.empty()) return std::nullopt;

  // This comes first, as the original may be truncated at any moment.
  const off_t last = std::max<off_t>(0, status.st_size - off_t{Position::head_bytes});
  const std::string end = read_at(file, last, Position::head_bytes);
  const bool is_same = read_at(original.descriptor(), last, end.size()) == end &&
                       read_at(original.descriptor(), 0, head.size()) == head;

  original.look_for_truncation();
  for (const auto& [ended, life] : original.earlier_lives()) {
    const bool has_trail = status.st_size < life.offset || life.fits_trail(file);
    if (steady_time() - ended < memory && starts_alike(head, life.head) && has_trail)
      return std::min(status.st_size, life.offset);
  }

  if (!is_same) return 0;
  if (wall_time() - Instant(std::chrono::seconds(status.st_ctim.tv_sec)) < truncation_patience)
    return std::nullopt;
  // Two logs may well start with the same line or two.
  return last > 0 ? status.st_size : 0;
}

}  // namespace setsuna
