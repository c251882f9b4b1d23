#include "key_table.hpp"

namespace setsuna::sql {

KeyValues values_of(std::string_view key) {
  KeyValues values;
  while (!key.empty()) values.push_back(take_value(key));
  return values;
}

Numbers numbers_in(std::span<const Value> values) {
  Numbers numbers = 0;
  for (size_t i = 0; i < std::min(values.size(), most_sought_values); ++i) {
    if (values[i].is_number()) numbers |= 1U << i;
  }
  return numbers;
}

bool make_sought_key(std::string& key, std::span<const Value> values, Numbers numbers) {
  key.clear();
  for (const Value given : values) {
    const Value value = (numbers & 1U) != 0 ? to_number(given) : given;
    if (value.is_null()) return false;
    append_key(key, value);
    numbers >>= 1U;
  }
  return true;
}

}  // namespace setsuna::sql
