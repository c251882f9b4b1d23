#pragma once

#include <compare>
#include <string>
#include <string_view>

#include "setsuna/record/value.hpp"

/// A key is some values as one string, to hash and to keep. Two keys are the same string if GROUP
/// BY would put their values in one group: 1 and 1.0 are one, and the text '1' is another.
namespace setsuna {

void append_key(std::string& key, Value value);

/// Takes the first value off a key that is not empty. A text lasts as long as the key.
Value take_value(std::string_view& key);

/// As GROUP BY orders its groups: NULL, numbers by size, and then texts by their bytes.
std::weak_ordering compare_keys(std::string_view a, std::string_view b);

}  // namespace setsuna
