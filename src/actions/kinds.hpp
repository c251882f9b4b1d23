#pragma once

#include "setsuna/actions/actions.hpp"

namespace setsuna {

/// How much an action that runs on other threads lets wait. All of it must be done before an exit,
/// so a small event counts for more than its bytes.
constexpr size_t waiting_event_bytes = 16UL << 20;
constexpr size_t least_event_bytes = 1024;

// Each adds one if the settings ask for it, and throws Error if that could not work.

void add_webhook_action(const ActionSettings& settings, const ActionContext& context,
                        Actions& actions);
void add_query_action(const ActionSettings& settings, const ActionContext& context,
                      Actions& actions);
void add_script_action(const ActionSettings& settings, const ActionContext& context,
                       Actions& actions);

std::unique_ptr<EventSink> make_print_action(Printed printed, const ActionContext& context);

}  // namespace setsuna
