#include "setsuna/record/key.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "setsuna/record/order.hpp"

namespace setsuna {
namespace {

/// A value's first byte. From `short_text` on it holds the length too, so that most keys fit inside
/// a std::string.
enum Tag : uint8_t { null, integer, real, long_text, short_text };

template <typename Number>
void put(std::string& key, Tag tag, Number number) {
  key += static_cast<char>(tag);
  key.append(std::bit_cast<std::array<char, sizeof number>>(number).data(), sizeof number);
}

std::string_view take_bytes(std::string_view& key, size_t count) {
  return std::exchange(key, key.substr(count)).substr(0, count);
}

template <typename Number>
Number take(std::string_view& key) {
  Number number;
  std::memcpy(&number, take_bytes(key, sizeof number).data(), sizeof number);
  return number;
}

bool is_whole(double number) {
  return number >= -0x1p63 && number < 0x1p63 && std::trunc(number) == number;
}

std::weak_ordering compare_values(Value a, Value b) {
  if (a.is_number() && b.is_number()) return compare_numbers(a, b);
  if (a.is_text() && b.is_text()) return a.text() <=> b.text();
  return a.type() <=> b.type();
}

}  // namespace

void append_key(std::string& key, Value value) {
  if (value.is_text()) {
    const size_t size = value.text().size();
    if (size <= UINT8_MAX - short_text) {
      key += static_cast<char>(short_text + size);
    } else {
      put(key, long_text, size);
    }
    key += value.text();
  } else if (value.is_null()) {
    key += static_cast<char>(null);
  } else if (value.is_integer()) {
    put(key, integer, value.integer());
  } else if (is_whole(value.real())) {
    put(key, integer, static_cast<int64_t>(value.real()));
  } else {
    put(key, real, value.real());
  }
}

Value take_value(std::string_view& key) {
  switch (const auto tag = take<uint8_t>(key)) {
    case null: return {};
    case integer: return Value(take<int64_t>(key));
    case real: return Value(take<double>(key));
    case long_text: return Value(take_bytes(key, take<size_t>(key)));
    default: return Value(take_bytes(key, tag - short_text));
  }
}

std::weak_ordering compare_keys(std::string_view a, std::string_view b) {
  while (!a.empty() && !b.empty()) {
    if (const auto order = compare_values(take_value(a), take_value(b)); order != 0) return order;
  }
  return a.size() <=> b.size();
}

}  // namespace setsuna
