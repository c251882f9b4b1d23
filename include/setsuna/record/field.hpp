#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "setsuna/record/number.hpp"
#include "setsuna/record/value.hpp"

namespace setsuna {

/// What the sender said a field is. A format that does not say gives text. An absent field is
/// only there because its batch has the column.
enum class FieldType : uint8_t { text, number, boolean, null, nested, absent };

/// One field of a record. For any type but text, `text` is its JSON, with the digits as they came.
struct Field {
  /// A boolean is 1 or 0, and a nested value is its JSON.
  [[nodiscard]] Value value() const {
    switch (type) {
      case FieldType::number: return first_number(text);
      case FieldType::boolean: return Value(int64_t{text == "true" ? 1 : 0});
      case FieldType::null:
      case FieldType::absent: return {};
      default: return Value(text);
    }
  }

  [[nodiscard]] bool is_null() const {
    return type == FieldType::null || type == FieldType::absent;
  }

  std::string_view text;
  FieldType type = FieldType::text;
};

constexpr Field null_field{"null", FieldType::null};
constexpr Field absent_field{"", FieldType::absent};

/// Of digits alone, which may have leading zeros.
inline Field whole_number(std::string_view digits) {
  return {digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1)),
          FieldType::number};
}

}  // namespace setsuna
