#pragma once

#include <memory>

#include "setsuna/base/section.hpp"
#include "setsuna/routing/steps.hpp"

namespace setsuna {

/// The filter of a type, with the section's keys. It notes a bad key and goes on, and throws Error
/// for what else is wrong.
std::unique_ptr<Filter> make_filter(std::string_view type, const Section& keys, Mistakes& mistakes);

}  // namespace setsuna
