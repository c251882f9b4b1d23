#pragma once

#include <memory>
#include <string_view>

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

 private:
  std::shared_ptr<const re2::RE2> expression_;
};

}  // namespace setsuna
