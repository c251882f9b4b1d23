#pragma once

#include <cassert>
#include <cstdint>
#include <string>
#include <string_view>

namespace setsuna {

/// NULL, a number or a text, as SQL sees it. It does not own its text.
class Value {
 public:
  enum class Type : uint8_t { null, integer, real, text };

  constexpr Value() = default;
  constexpr explicit Value(int64_t integer) : integer_(integer), type_(Type::integer) {}
  constexpr explicit Value(double real) : real_(real), type_(Type::real) {}
  constexpr explicit Value(std::string_view text)
      : text_(text.data()), size_(static_cast<uint32_t>(text.size())), type_(Type::text) {}

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] bool is_null() const { return type_ == Type::null; }
  [[nodiscard]] bool is_integer() const { return type_ == Type::integer; }
  [[nodiscard]] bool is_number() const { return type_ == Type::integer || type_ == Type::real; }
  [[nodiscard]] bool is_text() const { return type_ == Type::text; }

  [[nodiscard]] int64_t integer() const {
    assert(is_integer());
    return integer_;
  }
  /// Either kind of number.
  [[nodiscard]] double real() const {
    assert(is_number());
    return is_integer() ? static_cast<double>(integer_) : real_;
  }
  [[nodiscard]] std::string_view text() const {
    assert(is_text());
    return {text_, size_};
  }

 private:
  union {
    int64_t integer_ = 0;
    double real_;
    const char* text_;
  };
  uint32_t size_ = 0;
  Type type_ = Type::null;
};

/// A Value with its own copy of the text.
class OwnedValue {
 public:
  OwnedValue() = default;
  explicit OwnedValue(Value value) { assign(value); }

  void assign(Value value) {
    value_ = value;
    if (value.is_text()) text_ = value.text();
  }
  [[nodiscard]] Value get() const { return value_.is_text() ? Value(text_) : value_; }

 private:
  Value value_;
  std::string text_;
};

/// A value as people read it. A real has up to 15 digits, and NULL is empty.
std::string to_text(Value value);

}  // namespace setsuna
