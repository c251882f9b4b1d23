#pragma once

#include <absl/functional/function_ref.h>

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

/// Each value of a nested field, at any depth, that is neither an object nor an array.
void for_each_scalar(std::string_view json, absl::FunctionRef<void(Member)> visit);

/// Follows a path such as `request.headers.host` or `tags.0` from one of the record's nested
/// fields. The case of ASCII letters does not matter.
Member find_nested(const Record& record, std::string_view path);

/// The field at a place that `place_of` gave for a name, or else what that name finds as a path.
inline Field field_or_nested(const Record& record, size_t place, std::string_view name,
                             std::string& scratch) {
  return place < record.columns->size() ? record.field(place)
                                        : find_nested(record, name).unescaped(scratch);
}

}  // namespace setsuna
