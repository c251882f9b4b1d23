#pragma once

#include <cstdint>
#include <string_view>

#include "setsuna/record/number.hpp"
#include "setsuna/record/value.hpp"

namespace setsuna {

/// What the sender said a field is. A format that does not say gives text.
enum class FieldType : uint8_t { text, number, boolean, null, nested };

/// One field of a record. For any type but text, `text` is its JSON, with the digits as they came.
struct Field {
  /// A boolean is 1 or 0, and a nested value is its JSON.
  [[nodiscard]] Value value() const {
    switch (type) {
      case FieldType::number: return first_number(text);
      case FieldType::boolean: return Value(int64_t{text == "true" ? 1 : 0});
      case FieldType::null: return {};
      default: return Value(text);
    }
  }

  std::string_view text;
  FieldType type = FieldType::text;
};

constexpr Field null_field{"null", FieldType::null};

}  // namespace setsuna
