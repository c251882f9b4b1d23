#pragma once

#include <string>
#include <string_view>

#include "setsuna/base/clock.hpp"
#include "setsuna/record/value.hpp"

namespace setsuna {

/// A summary of values that come in any order, and never leave.
class Tally {
 public:
  virtual ~Tally() = default;

  /// `value` is not NULL.
  virtual void add(Value value, Instant time) = 0;
  /// The same, for one whose result depends on the order. Among equal times that is by arrival,
  /// also when tallies are merged.
  virtual void add_in_order(Value value, Instant time, Instant /*arrival*/) { add(value, time); }
  /// A text may lie in `scratch`, and otherwise lasts until the next change.
  [[nodiscard]] virtual Value result(std::string& scratch) const = 0;

  /// Appends its state as the values of a key. That is a stored format.
  virtual void save(std::string& out) const = 0;
  /// Takes what one of its kind has saved off the front, and adds that one's values.
  virtual void merge(std::string_view& saved) = 0;
};

}  // namespace setsuna
