#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <optional>

#include "setsuna/record/value.hpp"

namespace setsuna {

/// The unrounded sum of two doubles, about 32 digits. `high` is the double nearest to it.
struct Wide {
  static Wide sum(double a, double b);
  static Wide product(double a, double b);

  [[nodiscard]] Wide plus(Wide other) const;
  [[nodiscard]] Wide over(double divisor) const;

  double high = 0;
  double low = 0;
};

/// A sum of finite doubles with no rounding at all, kept as parts whose bits do not overlap
/// (Shewchuk, "Adaptive Precision Floating-Point Arithmetic", 1997). The sum must stay finite.
class Expansion {
 public:
  void add(double term);
  void add_product(double a, double b);

  /// Smallest first, and none is zero.
  [[nodiscard]] const auto& parts() const { return parts_; }
  [[nodiscard]] Wide value() const;

  // See Tally.
  void save(std::string& out) const;
  void merge(std::string_view& saved);

 private:
  absl::InlinedVector<double, 3> parts_;
};

/// The square of a sum of larger numbers could overflow.
constexpr double largest_factor = 1e140;

/// nΣab - ΣaΣb. The textbook formula is safe here, because its subtraction is exact.
Wide comoment(int64_t n, const Expansion& products, const Expansion& a, const Expansion& b);

/// A sum that does not drift, however many numbers enter and leave. A number that is written with
/// up to six decimals counts as that decimal, so 0.1 and 0.2 make 0.3.
class ExactSum {
 public:
  /// `sign` is 1 to add the number, and -1 to take it out again.
  void add(Value number, int sign);

  /// The sum, if all the numbers are integers and it fits.
  [[nodiscard]] std::optional<int64_t> integer() const;
  /// The sum over `divisor`, rounded once. NULL if it has infinities of both signs.
  [[nodiscard]] Value over(int64_t divisor) const;

  // See Tally.
  void save(std::string& out) const;
  void merge(std::string_view& saved);

 private:
  __extension__ using Millionths = __int128;

  Millionths millionths_ = 0;
  Expansion others_;
  int64_t reals_ = 0;
  int64_t above_range_ = 0;
  int64_t below_range_ = 0;
};

}  // namespace setsuna
