#include "rotated.hpp"

#include <fcntl.h>

#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

namespace fs = std::filesystem;
using Found = FilePatterns::Found;
using Birth = std::pair<int64_t, uint32_t>;
using ByBirth = std::multimap<Birth, Found>;

/// None if the file system does not keep it.
std::optional<Birth> birth_of(int folder_or_file, const char* path) {
  struct statx status {};
  if (statx(folder_or_file, path, AT_EMPTY_PATH, STATX_BTIME, &status) != 0 ||
      (status.stx_mask & STATX_BTIME) == 0)
    return std::nullopt;
  return Birth(status.stx_btime.tv_sec, status.stx_btime.tv_nsec);
}

/// As `app.log.1` and `app.log-20270102` are. `app-2.log` may well be another log.
bool is_numbered(std::string_view name, std::string_view original) {
  return name.starts_with(original) && name.size() > original.size() + 1 && is_digit(name.back()) &&
         std::string_view(".-_").find(name[original.size()]) != std::string_view::npos &&
         is_digit(name[original.size() + 1]);
}

ByBirth find_numbered(const Position& log, const FilePatterns& patterns) {
  const fs::path path(log.path);
  std::vector<Found> named;
  for (const fs::path& each : list_folder(fs::absolute(path).parent_path())) {
    if (is_numbered(each.filename().native(), path.filename().native()))
      named.push_back({{}, log.pattern, path.parent_path() / each.filename()});
  }
  ByBirth files;
  for (Found& found : patterns.sift(std::move(named))) {
    if (const auto birth = birth_of(AT_FDCWD, found.path.c_str()))
      files.emplace(*birth, std::move(found));
  }
  return files;
}

std::vector<Found> files_from(ByBirth::const_iterator first, const ByBirth& files) {
  std::vector<Found> found;
  for (; first != files.end(); ++first) found.push_back(first->second);
  return found;
}

}  // namespace

std::vector<Found> find_successors(const Descriptor& file, const Position& position,
                                   const FilePatterns& patterns) {
  const std::optional<Birth> birth = birth_of(file.number(), "");
  if (!birth) return {};
  const ByBirth files = find_numbered(position, patterns);
  return files_from(files.upper_bound(*birth), files);
}

std::vector<Found> find_copies(const Position& before, const FilePatterns& patterns) {
  const ByBirth files = find_numbered(before, patterns);
  const auto copy = std::find_if(files.rbegin(), files.rend(), [&](const auto& file) {
    try {
      return before.fits(open_to_read(file.second.path));
    } catch (const Error&) {
      return false;
    }
  });
  return copy == files.rend() ? std::vector<Found>() : files_from(std::next(copy).base(), files);
}

}  // namespace setsuna
