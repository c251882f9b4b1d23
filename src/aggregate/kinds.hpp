#pragma once

#include <memory>

#include "setsuna/aggregate/aggregate.hpp"

namespace setsuna {

// sums.cpp
std::unique_ptr<Aggregate> make_count(Value setting);
std::unique_ptr<Aggregate> make_sum(Value setting);
std::unique_ptr<Aggregate> make_total(Value setting);
std::unique_ptr<Aggregate> make_avg(Value setting);
std::unique_ptr<Aggregate> make_stddev(Value setting);

// ranks.cpp
std::unique_ptr<Aggregate> make_min(Value setting);
std::unique_ptr<Aggregate> make_max(Value setting);
std::unique_ptr<Aggregate> make_nth_largest(Value setting);
std::unique_ptr<Aggregate> make_median(Value setting);
std::unique_ptr<Aggregate> make_percentile(Value setting);

// ends.cpp
std::unique_ptr<Aggregate> make_first(Value setting);
std::unique_ptr<Aggregate> make_last(Value setting);

// repeats.cpp
std::unique_ptr<Aggregate> make_most_repeats(Value setting);
std::unique_ptr<Aggregate> make_count_distinct(Value setting);

// trends.cpp
std::unique_ptr<Aggregate> make_rate(Value setting);
std::unique_ptr<Aggregate> make_slope(Value setting);

}  // namespace setsuna
