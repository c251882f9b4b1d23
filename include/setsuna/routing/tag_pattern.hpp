#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "setsuna/record/regex.hpp"

namespace setsuna {

/// Fluentd's: `a.*`, `a.**`, `a.{b,c}`, several with spaces between, or `/expression/`.
class TagPattern {
 public:
  TagPattern() : TagPattern("") {}
  /// An empty text is `**`. Throws Error.
  explicit TagPattern(std::string_view text);

  [[nodiscard]] bool fits(std::string_view tag) const;
  /// Whether it fits, and not by a wildcard for the tag's first part.
  [[nodiscard]] bool names(std::string_view tag) const;

  /// Tags that fit, such that only a pattern with wildcards in the same places fits them all. None
  /// for an expression.
  [[nodiscard]] std::vector<std::string> examples() const;
  /// False only if no tag fits both.
  [[nodiscard]] bool may_overlap(const TagPattern& other) const;

 private:
  struct Choice {
    /// With no braces, or the expression.
    std::string text;
    Regex regex;
    /// What all its tags start with.
    std::string start;
    bool is_expression = false;
  };

  std::vector<Choice> choices_;
};

}  // namespace setsuna
