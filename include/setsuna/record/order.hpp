#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "setsuna/record/number.hpp"
#include "setsuna/record/value.hpp"

namespace setsuna {

/// Exact, also between a large integer and a real.
inline std::weak_ordering compare_numbers(Value a, Value b) {
  const auto order = [](auto x, auto y) {
    if (x < y) return std::weak_ordering::less;
    return x > y ? std::weak_ordering::greater : std::weak_ordering::equivalent;
  };
  if (a.is_integer() && b.is_integer()) return order(a.integer(), b.integer());
  if (a.real() != b.real()) return order(a.real(), b.real());
  const auto wide = [](Value v) -> long double {
    return v.is_integer() ? static_cast<long double>(v.integer()) : v.real();
  };
  return order(wide(a), wide(b));
}

/// Texts sort as quantities by size, and as anything else by bytes. `max` wants the words first,
/// so that it passes over them as `min` does.
enum class Words { last, first };

/// Only equal texts are equivalent.
std::weak_ordering compare_texts(std::string_view a, std::string_view b, Words words = Words::last);

/// The same, but two timestamps go by their times, however each is spelled.
std::weak_ordering compare_texts_or_times(std::string_view a, std::string_view b);

/// A value made ready for repeated sorting: NULL, then numbers among the quantities.
class SortKey {
 public:
  explicit SortKey(Value value, Words words = Words::last);

  [[nodiscard]] Value value() const;

  friend std::weak_ordering operator<=>(const SortKey& a, const SortKey& b) {
    if (a.rank_ != b.rank_) return a.rank_ <=> b.rank_;
    if (!a.number_.is_null()) {
      if (const auto order = compare_numbers(a.number_, b.number_); order != 0) return order;
    }
    return a.text_ <=> b.text_;
  }

 private:
  enum class Rank : uint8_t { null, early_word, sized, late_word };

  Value number_;
  std::string text_;
  Rank rank_;
  bool is_text_;
};

enum class Relation { equal, unequal, less, at_most, greater, at_least };

/// Reads `=`, `==`, `!=`, `<>`, `<`, `<=`, `>` or `>=`.
std::optional<Relation> parse_relation(std::string_view symbol);

std::string_view symbol_of(Relation relation);

/// The relation with its sides swapped.
Relation mirror(Relation relation);

inline bool satisfies(std::weak_ordering order, Relation relation) {
  switch (relation) {
    case Relation::equal: return order == 0;
    case Relation::unequal: return order != 0;
    case Relation::less: return order < 0;
    case Relation::at_most: return order <= 0;
    case Relation::greater: return order > 0;
    case Relation::at_least: return order >= 0;
  }
  return false;
}

/// Every comparison in triggers and SQL. Two texts compare as texts; beside a number, a text is its
/// first number. There is no answer if a side is NULL or has no number.
inline std::optional<bool> holds(Value a, Relation relation, Value b) {
  if (a.is_text() && b.is_text()) {
    if (relation == Relation::equal) return a.text() == b.text();
    if (relation == Relation::unequal) return a.text() != b.text();
    return satisfies(compare_texts_or_times(a.text(), b.text()), relation);
  }
  a = to_number(a);
  b = to_number(b);
  if (a.is_null() || b.is_null()) return std::nullopt;
  return satisfies(compare_numbers(a, b), relation);
}

}  // namespace setsuna
