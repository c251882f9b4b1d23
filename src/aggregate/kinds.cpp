#include "kinds.hpp"

#include <algorithm>
#include <array>

#include "setsuna/record/number.hpp"

namespace setsuna {
namespace {

using Takes = AggregateKind::Takes;
using Second = AggregateKind::Second;
constexpr auto logarithmic = AggregateKind::Cost::logarithmic;

constexpr std::array kinds{
    AggregateKind{"count", Takes::anything, make_count},
    AggregateKind{"sum", Takes::numbers, make_sum},
    AggregateKind{"total", Takes::numbers, make_total},
    AggregateKind{"avg", Takes::numbers, make_avg},
    AggregateKind{"stddev", Takes::numbers, make_stddev},
    AggregateKind{"min", Takes::anything, make_min},
    AggregateKind{"max", Takes::anything, make_max},
    AggregateKind{"nth_largest", Takes::numbers, make_nth_largest, Second::setting},
    AggregateKind{"median", Takes::numbers, make_median, Second::none, false, logarithmic},
    AggregateKind{"percentile", Takes::numbers, make_percentile, Second::setting, false,
                  logarithmic},
    AggregateKind{"first", Takes::anything, make_first, Second::none, true},
    AggregateKind{"last", Takes::anything, make_last, Second::none, true},
    AggregateKind{"most_repeats", Takes::anything, make_most_repeats},
    AggregateKind{"count_distinct", Takes::anything, make_count_distinct},
    AggregateKind{"rate", Takes::numbers, make_rate, Second::time, true},
    AggregateKind{"slope", Takes::numbers, make_slope, Second::time},
};

}  // namespace

Value AggregateKind::input(Value argument) const {
  return takes == Takes::numbers ? to_number(argument) : argument;
}

std::span<const AggregateKind> aggregate_kinds() { return kinds; }

const AggregateKind* find_aggregate(std::string_view name) {
  const auto* kind = std::ranges::find(kinds, name, &AggregateKind::name);
  return kind == kinds.end() ? nullptr : kind;
}

}  // namespace setsuna
