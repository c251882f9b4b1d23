#include "kinds.hpp"

#include <array>

#include "setsuna/base/report.hpp"

namespace setsuna {
namespace {

void warn_of_refusal(const ActionSettings& settings, const ActionContext& context) {
  for (const auto add : {add_webhook_action, add_script_action}) {
    try {
      Actions unused;
      add(settings, context, unused);
    } catch (const Error& error) {
      report(fmt::format("warning: without --dry-run, this would be refused: {}", error.what()));
    }
  }
}

}  // namespace

Actions make_actions(const ActionSettings& settings, std::optional<Printed> otherwise,
                     const ActionContext& context) {
  constexpr std::array action_kinds{add_webhook_action, add_query_action, add_script_action};
  Actions actions;
  if (settings.dry_run) {
    warn_of_refusal(settings, context);
    otherwise = Printed::event;
  } else {
    for (const auto add : action_kinds) add(settings, context, actions);
  }
  if (actions.empty() && otherwise) actions.push_back(make_print_action(*otherwise, context));
  return actions;
}

}  // namespace setsuna
