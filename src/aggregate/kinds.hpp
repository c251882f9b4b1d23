#pragma once

#include <memory>

#include "setsuna/aggregate/aggregate.hpp"

namespace setsuna {

using MakeAggregate = std::unique_ptr<Aggregate>(Value setting);
using MakeTally = std::unique_ptr<Tally>(Value setting);

// sums.cpp
MakeAggregate make_count, make_sum, make_total, make_avg, make_stddev;
MakeTally tally_count, tally_sum, tally_total, tally_avg, tally_stddev;

// extremes.cpp
MakeAggregate make_min, make_max, make_nth_largest;
MakeTally tally_min, tally_max, tally_nth_largest;

// percentiles.cpp
MakeAggregate make_median, make_percentile;
MakeTally tally_median, tally_percentile;

// ends.cpp
MakeAggregate make_first, make_last;
MakeTally tally_first, tally_last;

// repeats.cpp
MakeAggregate make_most_repeats, make_count_distinct;
MakeTally tally_most_repeats, tally_count_distinct, tally_list, tally_listcount;

// trends.cpp
MakeAggregate make_rate, make_slope;
MakeTally tally_rate, tally_slope;

}  // namespace setsuna
