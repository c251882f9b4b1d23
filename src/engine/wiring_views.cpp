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

std::vector<CardedPart> carded_parts(const Wiring& wiring, const share::Profile& process,
                                     share::Notice& own) {
  std::vector<CardedPart> parts;
  const auto add = [&](share::Notice& notice, share::Profile profile,
                       const StandingRule* rule = nullptr) {
    profile.pid = process.pid;
    profile.started = process.started;
    parts.push_back({notice.board(), std::move(profile), &notice, rule});
  };
  const bool in_daemon = !process.file.empty();
  if (in_daemon) add(own, process);
  for (const RuledStream& stream : wiring.ruled_streams)
    parts.push_back({stream.own().board(), stream.own().profile(), nullptr,
                     in_daemon ? nullptr : stream.rules().front().get()});
  for (const auto& each : wiring.rollups)
    add(each->notice, {.rollup = each->rollup.settings().name});
  // A one-liner's stream has the card for its other parts.
  if (!in_daemon && !wiring.ruled_streams.empty()) return parts;
  for (const Wiring::Entrance& entrance : wiring.entrances)
    add(entrance.source->notice(), {.input = entrance.source->name()});
  for (const NamedOutbox& named : wiring.outboxes)
    add(named.outbox->notice(), {.output = named.outbox->name()});
  for (const RuledStream& stream : wiring.ruled_streams) {
    for (const auto& rule : stream.rules())
      add(rule->notice, {.rule_name = rule->rule.name(), .rule = rule->description}, rule.get());
  }
  return parts;
}

std::vector<PinnedRows> pin_private_streams(const Wiring& wiring) {
  std::vector<PinnedRows> streams;
  for (const RuledStream& stream : wiring.ruled_streams) {
    if (stream.own().is_private()) streams.push_back(stream.own().window().pin());
  }
  return streams;
}

}  // namespace setsuna
