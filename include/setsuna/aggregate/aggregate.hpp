#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "setsuna/aggregate/tally.hpp"
#include "setsuna/record/number.hpp"

namespace setsuna {

/// A summary of values that enter and leave in the same order. Its result depends only on the
/// values that are in, never on those that have left.
class Aggregate {
 public:
  virtual ~Aggregate() = default;

  /// `value` is not NULL. Only a kind whose second argument is a time is sure to be given one.
  virtual void add(Value value, Instant time) = 0;
  /// `oldest` is the oldest value that is still in.
  virtual void remove(Value oldest, Instant time) = 0;
  /// Takes another setting, if it can without seeing the values again.
  virtual bool adjust(Value /*setting*/) { return false; }
  /// A text lasts until the next change.
  [[nodiscard]] virtual Value result() const = 0;
};

struct AggregateKind {
  /// What values it takes: the others are turned into these, and left out if that gives NULL.
  enum class Takes { anything, numbers };
  /// Its second argument: one `setting` for all values, or the `time` of each.
  enum class Second { none, setting, time };
  enum class Cost { constant, logarithmic };

  std::string_view name;
  Takes takes;
  /// `setting` is the second argument, as in `percentile(x, 95)`. Both throw Error if it is bad.
  std::unique_ptr<Aggregate> (*make)(Value setting);
  std::unique_ptr<Tally> (*make_tally)(Value setting);
  Second second = Second::none;
  /// The result depends on the order of the values.
  bool ordered = false;
  Cost cost = Cost::constant;
  /// Its result is the text of an array or an object.
  bool gives_json = false;

  /// The value to add or remove for an argument, or NULL for none.
  [[nodiscard]] Value input(Value argument) const {
    return takes == Takes::numbers ? to_number(argument) : argument;
  }
};

std::span<const AggregateKind> aggregate_kinds();

/// By lower-case name; null if there is none.
const AggregateKind* find_aggregate(std::string_view name);
/// The same, but also of those that only make tallies.
const AggregateKind* find_tally(std::string_view name);

}  // namespace setsuna
