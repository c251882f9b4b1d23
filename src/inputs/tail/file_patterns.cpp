#include "file_patterns.hpp"

#include <fnmatch.h>

#include <set>

#include "setsuna/base/files.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/regex.hpp"

namespace setsuna {
namespace {

namespace fs = std::filesystem;

/// Fluentd's spellings would find nothing here.
void check(const std::string& pattern) {
  if (Regex(R"(^[^{]*,|\[")").found_in(pattern))
    throw Error(
        "{} is a list\n  give each pattern a line of its own, and write a comma in a name as ?",
        pattern);
  if (Regex("%[Ymd]").found_in(pattern)) throw Error("{} has a date\n  write * for it", pattern);
  if (std::error_code ignored; fs::is_directory(pattern, ignored))
    throw Error("{} is a folder\n  for its files, write {}", pattern,
                (fs::path(pattern) / "*").native());
}

bool is_compressed(const std::string& path) {
  return is_one_of(fs::path(path).extension().native(),
                   {".gz", ".bz2", ".xz", ".zst", ".lz4", ".zip", ".Z"});
}

}  // namespace

FilePatterns::FilePatterns(std::vector<std::string> wanted, std::vector<std::string> excluded)
    : wanted_(std::move(wanted)), excluded_(std::move(excluded)) {
  if (wanted_.empty()) throw Error("it needs the key path");
  for (const auto* patterns : {&wanted_, &excluded_}) std::ranges::for_each(*patterns, check);
}

std::vector<FilePatterns::Found> FilePatterns::find() const {
  std::vector<Found> found;
  for (const std::string& pattern : wanted_) {
    for (std::string& path : find_files(pattern)) found.push_back({{}, pattern, std::move(path)});
  }
  return sift(std::move(found));
}

std::vector<FilePatterns::Found> FilePatterns::sift(std::vector<Found> files) const {
  std::set<std::string> unwanted;
  for (const std::string& pattern : excluded_)
    std::ranges::move(find_files(pattern), std::inserter(unwanted, unwanted.end()));
  const auto is_excluded = [&](const std::string& path) {
    return is_compressed(path) || unwanted.contains(path) ||
           std::ranges::any_of(excluded_, [&](const std::string& pattern) {
             return fnmatch(pattern.c_str(), path.c_str(), 0) == 0;
           });
  };
  std::vector<Found> left;
  for (Found& file : files) {
    struct stat status {};
    if (!is_excluded(file.path) && stat(file.path.c_str(), &status) == 0 && S_ISREG(status.st_mode))
      left.push_back({FileId::of(status), std::move(file.pattern), std::move(file.path)});
  }
  return left;
}

std::vector<std::string> FilePatterns::folders() const {
  std::vector<std::string> all;
  for (const std::string& pattern : wanted_)
    std::ranges::move(find_files(fs::absolute(pattern).parent_path() / ""),
                      std::back_inserter(all));
  return all;
}

}  // namespace setsuna
