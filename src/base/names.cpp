#include "setsuna/base/names.hpp"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace setsuna {
namespace {

/// The fewest insertions, deletions, changes and swaps of neighbours that turn `a` into `b`.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> before(b.size() + 1);
  std::vector<size_t> above(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    before.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t change = a[i - 1] == b[j - 1] ? 0 : 1;
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

bool same_name(std::string_view a, std::string_view b) {
  // Most differ in their ASCII, which needs no copy to see.
  for (size_t i = 0; i < std::min(a.size(), b.size()) && absl::ascii_isascii(a[i] | b[i]); ++i) {
    if (absl::ascii_toupper(a[i]) != absl::ascii_toupper(b[i])) return false;
  }
  return upper_case(a) == upper_case(b);
}

bool has_name(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::any_of(names, [&](const std::string& each) { return same_name(each, name); });
}

std::vector<std::string> made_unique(std::vector<std::string> names) {
  // For each name, the last number that it has been given.
  std::unordered_map<std::string, int> taken;
  for (const std::string& name : names) taken.emplace(upper_case(name), 0);
  for (std::string& name : names) {
    int& number = taken[upper_case(name)];
    if (number++ == 0) continue;
    while (!taken.emplace(upper_case(fmt::format("{}_{}", name, number)), 1).second) ++number;
    name += fmt::format("_{}", number);
  }
  return names;
}

std::string did_you_mean(std::string_view name, const std::vector<std::string>& known) {
  const std::string wanted = upper_case(name);
  const std::string* nearest = nullptr;
  size_t least = std::min(std::max<size_t>(2, wanted.size() / 3) + 1, wanted.size());
  for (const std::string& candidate : known) {
    // Among equals the last wins, so a number past the end suggests the last column.
    const size_t distance = edit_distance(wanted, upper_case(candidate));
    if (distance < least || (nearest != nullptr && distance == least)) {
      nearest = &candidate;
      least = distance;
    }
  }
  return nearest == nullptr ? "" : fmt::format("did you mean {}? ", *nearest);
}

}  // namespace setsuna
