#pragma once

#include "setsuna/filters/filters.hpp"

namespace setsuna {

using MakeFilter = std::unique_ptr<Filter>(const Section&, Mistakes&);

// fields.cpp
MakeFilter make_set_filter;
MakeFilter make_include_tag_filter;
MakeFilter make_include_time_filter;

// columns.cpp
MakeFilter make_remove_filter;
MakeFilter make_rename_filter;

MakeFilter make_retag_filter;
MakeFilter make_parse_filter;
MakeFilter make_where_filter;
MakeFilter make_enrich_filter;

}  // namespace setsuna
