#include "kinds.hpp"

#include <array>

#include "setsuna/base/report.hpp"

namespace setsuna {
namespace {

void warn_of_refusal(const ActionSettings& settings, const ActionContext& context) {
  for (const auto add : {add_webhook_actions, add_script_action}) {
    try {
      Actions unused;
      add(settings, context, unused);
    } catch (const Error& error) {
      report(fmt::format("warning: without --dry-run, this would be refused: {}", error.what()));
    }
  }
}

}  // namespace

Actions make_actions(const ActionSettings& settings, bool is_alert, const ActionContext& context) {
  constexpr std::array action_kinds{add_webhook_actions, add_query_action, add_script_action};
  Actions actions;
  if (settings.dry_run) {
    warn_of_refusal(settings, context);
  } else {
    for (const auto add : action_kinds) add(settings, context, actions);
  }
  const Printed printed = is_alert || settings.dry_run ? Printed::event : Printed::record;
  if (actions.empty()) actions.push_back(make_print_action(printed, context));
  return actions;
}

}  // namespace setsuna
