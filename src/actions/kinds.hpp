#pragma once

#include "setsuna/actions/actions.hpp"

namespace setsuna {

// Each gives null if the settings do not ask for it.

std::unique_ptr<EventSink> make_print_action(const ActionSettings& settings,
                                             const ActionContext& context);
std::unique_ptr<EventSink> make_query_action(const ActionSettings& settings,
                                             const ActionContext& context);
std::unique_ptr<EventSink> make_script_action(const ActionSettings& settings,
                                              const ActionContext& context);

/// Stands in for all of them.
std::unique_ptr<EventSink> make_dry_run_action(const ActionSettings& settings,
                                               const ActionContext& context);

}  // namespace setsuna
