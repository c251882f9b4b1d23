#include "wiring_views.hpp"

#include "setsuna/base/duration.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {

std::string explain(const Wiring& wiring, bool in_daemon) {
  std::vector<std::string> parts;
  for (const RuledStream& stream : wiring.ruled_streams) {
    parts.push_back(fmt::format("stream {} keeps {}", stream.name(),
                                format_duration(stream.own().window().length())));
    for (const auto& rule : stream.rules()) {
      const std::string owner = in_daemon ? fmt::format("rule {}, ", rule->rule.name()) : "";
      for (const auto& query : rule->database.queries())
        parts.push_back(fmt::format("{}{}: {}\n{}", owner, query->spec().origin, query->spec().text,
                                    query->explain()));
    }
  }
  for (const auto& each : wiring.rollups) {
    for (const auto& statement : each->rollup.settings().statements)
      parts.push_back(fmt::format("{}: {}", each->rollup.name(),
                                  TaskList::check(each->rollup.settings(), statement.sql)));
  }
  return join(parts, "\n\n");
}

void show_parts(const Wiring& wiring, bool in_daemon, const share::Profile& process,
                share::Membership& database) {
  const auto show = [&](share::Notice& notice, share::Profile profile) {
    profile.pid = process.pid;
    profile.started = process.started;
    notice.show(database, profile);
  };
  for (const auto& each : wiring.rollups)
    show(each->notice, {.rollup = each->rollup.settings().name});
  // A one-liner's stream has the card for its other parts.
  if (!in_daemon && !wiring.ruled_streams.empty()) return;
  for (const Wiring::Entrance& entrance : wiring.entrances)
    show(entrance.source->notice(), {.input = entrance.source->name()});
  for (const NamedOutbox& named : wiring.outboxes)
    show(named.outbox->notice(), {.output = named.outbox->name()});
  for (const auto& [fingerprint, rule] : wiring.rules)
    show(rule->notice, {.rule_name = rule->rule.name(), .rule = rule->description});
}

}  // namespace setsuna
