#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace setsuna {

/// An RE2 expression, which takes time in proportion to the text whatever it is.
class Regex {
 public:
  /// Throws Error.
  explicit Regex(std::string_view pattern);

  [[nodiscard]] bool found_in(std::string_view text) const;
  /// Also sets `groups`, by their numbers. One that took no part has no data.
  bool match(std::string_view text, std::vector<std::string_view>& groups) const;

  /// By their numbers.
  [[nodiscard]] const std::map<int, std::string>& group_names() const;

 private:
  std::shared_ptr<const re2::RE2> expression_;
  /// For a text that is not UTF-8, in which even `.` would match no stray byte.
  std::shared_ptr<const re2::RE2> by_bytes_;
};

}  // namespace setsuna
