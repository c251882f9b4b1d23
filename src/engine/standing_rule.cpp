#include "standing_rule.hpp"

#include "setsuna/base/duration.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

std::string describe(const RuleSettings& settings) {
  const Condition& condition = settings.condition;
  std::vector<std::string> parts = condition.triggers;
  if (settings.alert.absent)
    parts.insert(parts.begin(), "absent " + format_duration(*settings.alert.absent));
  for (const Condition::Query& query : condition.queries)
    parts.push_back(join(split(query.text, " \t\n"), " "));
  return join(parts, "; ");
}

}  // namespace

StandingRule::StandingRule(RuleSettings given, const std::shared_ptr<Stream>& own,
                           const Surroundings& surroundings)
    : settings(std::move(given)),
      streams{own},
      // Streams are only asked for while queries are added, which is in here.
      database(settings.query_timeout, own->window(),
               [&](std::string_view name) -> const Window* {
                 std::shared_ptr<Stream> found = surroundings.find_stream(name);
                 return found ? &streams.emplace_back(std::move(found))->window() : nullptr;
               }),
      rule(settings.condition, settings.alert,
           {own->window(), database, surroundings.printer,
            (surroundings.in_daemon ? notice.counters() : own->counters()).rule, surroundings.pace,
            surroundings.store}),
      description(describe(settings)) {
  std::optional<Printed> otherwise;
  if (!surroundings.in_daemon)
    otherwise = settings.alert == AlertSettings() ? Printed::record : Printed::event;
  Counters& counters = surroundings.in_daemon ? notice.counters() : own->counters();
  for (auto& action : make_actions(settings.actions, otherwise,
                                   {own->window(), database, surroundings.printer, counters.actions,
                                    surroundings.store, rule.name()})) {
    rule.add_action(std::move(action));
    has_actions = true;
  }
  if (!surroundings.in_daemon) return;
  auto records = std::make_unique<EventRecords>(rule.name());
  events = records.get();
  rule.add_action(std::move(records));
}

Stream& StandingRule::stream_of(const Window& window) const {
  return **std::ranges::find(streams, &window,
                             [](const auto& stream) { return &stream->window(); });
}

bool StandingRule::names(std::string_view column) const {
  return has_name(rule.named_columns(), column) ||
         std::ranges::any_of(database.queries(), [&](const auto& query) {
           return has_name(query->named_columns(), column);
         });
}

int64_t StandingRule::version() const {
  int64_t sum = 0;
  for (const auto& stream : streams) sum += stream->window().schema().version();
  return sum;
}

}  // namespace setsuna
