#include "kinds.hpp"

#include <algorithm>
#include <array>

namespace setsuna {
namespace {

using Takes = AggregateKind::Takes;
using Second = AggregateKind::Second;
constexpr auto logarithmic = AggregateKind::Cost::logarithmic;

constexpr std::array kinds{
    AggregateKind{"count", Takes::anything, make_count, tally_count},
    AggregateKind{"sum", Takes::numbers, make_sum, tally_sum},
    AggregateKind{"total", Takes::numbers, make_total, tally_total},
    AggregateKind{"avg", Takes::numbers, make_avg, tally_avg},
    AggregateKind{"stddev", Takes::numbers, make_stddev, tally_stddev},
    AggregateKind{"min", Takes::anything, make_min, tally_min},
    AggregateKind{"max", Takes::anything, make_max, tally_max},
    AggregateKind{"nth_largest", Takes::numbers, make_nth_largest, tally_nth_largest,
                  Second::setting},
    AggregateKind{"median", Takes::numbers, make_median, tally_median, Second::none, false,
                  logarithmic},
    AggregateKind{"percentile", Takes::numbers, make_percentile, tally_percentile, Second::setting,
                  false, logarithmic},
    AggregateKind{"first", Takes::anything, make_first, tally_first, Second::none, true},
    AggregateKind{"last", Takes::anything, make_last, tally_last, Second::none, true},
    AggregateKind{"most_repeats", Takes::anything, make_most_repeats, tally_most_repeats},
    AggregateKind{"count_distinct", Takes::anything, make_count_distinct, tally_count_distinct},
    AggregateKind{"rate", Takes::numbers, make_rate, tally_rate, Second::time, true},
    AggregateKind{"slope", Takes::numbers, make_slope, tally_slope, Second::time},
};

constexpr AggregateKind listing(std::string_view name, std::unique_ptr<Tally> (*make)(Value)) {
  return {.name = name, .takes = Takes::anything, .make_tally = make, .gives_json = true};
}

constexpr std::array listings{listing("list", tally_list), listing("listcount", tally_listcount)};

}  // namespace

std::span<const AggregateKind> aggregate_kinds() { return kinds; }

const AggregateKind* find_aggregate(std::string_view name) {
  const auto* kind = std::ranges::find(kinds, name, &AggregateKind::name);
  return kind == kinds.end() ? nullptr : kind;
}

const AggregateKind* find_tally(std::string_view name) {
  const auto* kind = std::ranges::find(listings, name, &AggregateKind::name);
  return kind == listings.end() ? find_aggregate(name) : kind;
}

}  // namespace setsuna
