#include "exact_sum.hpp"

#include <cmath>
#include <limits>

#include "setsuna/aggregate/saved.hpp"

namespace setsuna {
namespace {

constexpr int64_t million = 1'000'000;
/// Doubles hold every integer below this.
constexpr int64_t exact_integers = int64_t{1} << 53;
/// Below this, no two multiples of a millionth share a double.
constexpr double largest_decimal = 4e9;
/// Larger numbers count as infinite, so that no sum of the others can overflow.
constexpr double largest_finite = 1e290;

}  // namespace

Wide Wide::sum(double a, double b) {
  const double high = a + b;
  const double b_share = high - a;
  return {high, (a - (high - b_share)) + (b - b_share)};
}

Wide Wide::product(double a, double b) { return {a * b, std::fma(a, b, -(a * b))}; }

Wide Wide::plus(Wide other) const {
  const Wide highs = sum(high, other.high);
  return sum(highs.high, highs.low + low + other.low);
}

Wide Wide::over(double divisor) const {
  const double quotient = high / divisor;
  return sum(quotient, (std::fma(-quotient, divisor, high) + low) / divisor);
}

void Expansion::add(double term) {
  size_t kept = 0;
  for (const double part : parts_) {
    const Wide both = Wide::sum(term, part);
    if (both.low != 0) parts_[kept++] = both.low;
    term = both.high;
  }
  parts_.resize(kept);
  if (term != 0) parts_.push_back(term);
}

void Expansion::add_product(double a, double b) {
  const Wide product = Wide::product(a, b);
  if (product.low != 0) add(product.low);
  add(product.high);
}

Wide Expansion::value() const {
  Wide total;
  for (const double part : parts_) total = total.plus({part});
  return total;
}

void Expansion::save(std::string& out) const {
  save_integer(out, static_cast<int64_t>(parts_.size()));
  for (const double part : parts_) append_key(out, Value(part));
}

void Expansion::merge(std::string_view& saved) {
  for (int64_t left = take_integer(saved); left > 0; --left) add(take_value(saved).real());
}

Wide comoment(int64_t n, const Expansion& products, const Expansion& a, const Expansion& b) {
  Expansion result;
  for (const double part : products.parts()) result.add_product(part, static_cast<double>(n));
  for (const double x : a.parts()) {
    for (const double y : b.parts()) result.add_product(-x, y);
  }
  return result.value();
}

void ExactSum::add(Value number, int sign) {
  if (number.is_integer()) {
    millionths_ += Millionths{number.integer()} * million * sign;
    return;
  }
  reals_ += sign;
  const double real = number.real();
  if (std::abs(real) < largest_decimal) {
    const auto scaled = static_cast<int64_t>(real * million + std::copysign(0.5, real));
    if (static_cast<double>(scaled) / million == real) {
      millionths_ += Millionths{scaled * sign};
      return;
    }
  }
  if (std::abs(real) <= largest_finite) {
    others_.add(real * sign);
  } else {
    (real > 0 ? above_range_ : below_range_) += sign;
  }
}

void ExactSum::save(std::string& out) const {
  for (const int64_t number :
       {static_cast<int64_t>(millionths_ >> 64), static_cast<int64_t>(millionths_), reals_,
        above_range_, below_range_})
    save_integer(out, number);
  others_.save(out);
}

void ExactSum::merge(std::string_view& saved) {
  millionths_ += Millionths{take_integer(saved)} << 64;
  millionths_ += static_cast<uint64_t>(take_integer(saved));
  for (int64_t* count : {&reals_, &above_range_, &below_range_}) *count += take_integer(saved);
  others_.merge(saved);
}

std::optional<int64_t> ExactSum::integer() const {
  if (reals_ > 0) return std::nullopt;
  const Millionths whole = millionths_ / million;
  if (whole < INT64_MIN || whole > INT64_MAX) return std::nullopt;
  return static_cast<int64_t>(whole);
}

Value ExactSum::over(int64_t divisor) const {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (above_range_ > 0) return below_range_ > 0 ? Value() : Value(infinity);
  if (below_range_ > 0) return Value(-infinity);

  if (others_.parts().empty() && millionths_ > -exact_integers && millionths_ < exact_integers) {
    return Value(static_cast<double>(static_cast<int64_t>(millionths_)) /
                 (static_cast<double>(divisor) * million));
  }
  const auto high = static_cast<double>(millionths_);
  const Wide decimals{high, static_cast<double>(millionths_ - static_cast<Millionths>(high))};
  return Value(
      decimals.over(million).plus(others_.value()).over(static_cast<double>(divisor)).high);
}

}  // namespace setsuna
