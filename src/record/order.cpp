#include "setsuna/record/order.hpp"

#include <algorithm>
#include <array>

#include "setsuna/record/timestamp.hpp"

namespace setsuna {
namespace {

/// By Relation.
constexpr std::array<std::string_view, 6> symbols{"=", "!=", "<", "<=", ">", ">="};

}  // namespace

std::weak_ordering compare_texts(std::string_view a, std::string_view b, Words words) {
  const Value x = quantity(a);
  const Value y = quantity(b);
  if (x.is_null() != y.is_null()) {
    return x.is_null() == (words == Words::last) ? std::weak_ordering::greater
                                                 : std::weak_ordering::less;
  }
  if (!x.is_null()) {
    if (const auto order = compare_numbers(x, y); order != 0) return order;
  }
  return a <=> b;
}

std::weak_ordering compare_texts_or_times(std::string_view a, std::string_view b) {
  const auto first = parse_timestamp(a);
  const auto second = first ? parse_timestamp(b) : std::nullopt;
  return second ? *first <=> *second : compare_texts(a, b);
}

SortKey::SortKey(Value value, Words words)
    : number_(value), rank_(value.is_null() ? Rank::null : Rank::sized), is_text_(value.is_text()) {
  if (!value.is_text()) return;
  text_ = value.text();
  number_ = quantity(text_);
  const Rank word = words == Words::last ? Rank::late_word : Rank::early_word;
  rank_ = number_.is_null() ? word : Rank::sized;
}

Value SortKey::value() const { return is_text_ ? Value(text_) : number_; }

std::optional<Relation> parse_relation(std::string_view symbol) {
  if (symbol == "==") return Relation::equal;
  if (symbol == "<>") return Relation::unequal;
  const auto* found = std::ranges::find(symbols, symbol);
  if (found == symbols.end()) return std::nullopt;
  return static_cast<Relation>(found - symbols.begin());
}

std::string_view symbol_of(Relation relation) { return symbols[static_cast<size_t>(relation)]; }

Relation mirror(Relation relation) {
  switch (relation) {
    case Relation::less: return Relation::greater;
    case Relation::at_most: return Relation::at_least;
    case Relation::greater: return Relation::less;
    case Relation::at_least: return Relation::at_most;
    default: return relation;
  }
}

}  // namespace setsuna
