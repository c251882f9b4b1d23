#pragma once

#include <string>
#include <string_view>

#include "setsuna/record/batch.hpp"

namespace setsuna {

/// A value inside a nested field.
struct Member {
  /// A text may be spelled in `scratch`.
  [[nodiscard]] Field unescaped(std::string& scratch) const;
  [[nodiscard]] bool has_escapes() const {
    return json.starts_with('"') && json.find('\\') != std::string_view::npos;
  }

  /// Empty if there is no such value.
  std::string_view json;
};

/// Follows a path such as `request.headers.host` or `tags.0` from one of the record's nested
/// fields. The case of ASCII letters does not matter.
Member find_nested(const Record& record, std::string_view path);

}  // namespace setsuna
