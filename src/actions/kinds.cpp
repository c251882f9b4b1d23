#include "kinds.hpp"

#include <array>

namespace setsuna {

std::vector<std::unique_ptr<EventSink>> make_actions(const ActionSettings& settings,
                                                     const ActionContext& context) {
  constexpr std::array action_kinds{make_print_action, make_query_action, make_script_action};
  std::vector<std::unique_ptr<EventSink>> actions;
  if (settings.dry_run) {
    actions.push_back(make_dry_run_action(settings, context));
    return actions;
  }
  for (const auto make : action_kinds) {
    if (auto action = make(settings, context)) actions.push_back(std::move(action));
  }
  return actions;
}

}  // namespace setsuna
