#include "setsuna/engine/dossier.hpp"

#include "setsuna/base/duration.hpp"
#include "setsuna/base/json_document.hpp"
#include "setsuna/base/memory_use.hpp"
#include "setsuna/base/text.hpp"
#include "standing_rule.hpp"

namespace setsuna {
namespace {

/// As a file would have them, but for its queries, and for its actions, which may hold secrets.
Json settings_of(const RuleSettings& settings) {
  const AlertSettings& alert = settings.alert;
  Json lines = Json::array();
  const auto add = [&](const char* key, const std::string& value) {
    lines.push_back({{"key", key}, {"value", value}});
  };
  for (const std::string& text : alert.where) add("where", text);
  for (const std::string& text : settings.condition.triggers) add("trigger", text);
  if (settings.condition.count) add("count", "true");
  if (!alert.per.empty()) add("per", join(alert.per, ", "));
  for (const auto& [key, length] :
       {std::pair("every", alert.every), std::pair("absent", alert.absent),
        std::pair("forget", alert.forget), std::pair("for", alert.hold_for),
        std::pair("cooldown", alert.cooldown)}) {
    if (length) add(key, format_duration(*length));
  }
  if (alert.on_change) add("on_change", "true");
  if (settings.actions.dry_run) add("dry_run", "true");
  return lines;
}

std::string plan_of(const sql::Query& query) {
  try {
    return query.explain();
  } catch (const Error& misfit) {
    return misfit.what();
  }
}

Json queries_of(const sql::Database& database) {
  Json queries = Json::array();
  for (const auto& query : database.queries()) {
    queries.push_back({{"text", query->spec().text},
                       {"plan", plan_of(*query)},
                       {"is_ready", query->is_ready()},
                       {"rows_read", query->rows_visited()}});
  }
  return queries;
}

Json keys_of(const KeyStates& states) {
  constexpr std::array phases{"firing", "pending", "cooling", "quiet"};
  Json keys = Json::array();
  for (const auto& [key, phase, until, suppressed] : states.first) {
    keys.push_back({{"key", key},
                    {"phase", phases.at(static_cast<size_t>(phase))},
                    {"until", until ? json_of(*until) : Json()},
                    {"suppressed", suppressed}});
  }
  return {{"first", std::move(keys)}, {"total", states.total}};
}

Json event_of(const PastEvent& event) {
  constexpr std::array states{"waiting", "succeeded", "failed"};
  Json outcomes = Json::array();
  for (const Outcome& outcome : event.outcomes) {
    const auto [action, state, cause] = outcome.news();
    outcomes.push_back(
        {{"action", action}, {"state", states.at(static_cast<size_t>(state))}, {"cause", cause}});
  }
  return {{"time", json_of(event.time)},
          {"state", name_of(event.state)},
          {"suppressed", event.suppressed},
          {"key", event.key},
          {"cause", event.cause},
          {"record", event.record},
          {"rows", event.rows},
          {"outcomes", std::move(outcomes)}};
}

Json rule_of(const StandingRule& rule) {
  Json events = Json::array();
  for (const PastEvent& event : rule.rule.recent_events()) events.push_back(event_of(event));
  const Window& stream = rule.streams.front()->window();
  Columns missing = stream.schema().awaited();
  std::erase_if(missing, [&](const std::string& name) { return !rule.names(name); });
  return {{"stream", stream.name()},
          {"settings", settings_of(rule.settings)},
          {"fits", rule.fits},
          {"missing_columns", missing},
          {"queries", queries_of(rule.database)},
          {"keys", keys_of(rule.rule.key_states())},
          {"events", std::move(events)}};
}

}  // namespace

std::string write_dossier(const StandingRule* rule) {
  Json reports = Json::array();
  for (const auto& [time, count, text] : recent_reports())
    reports.push_back({{"time", json_of(time)}, {"count", count}, {"text", text}});
  Json dossier{{"time", json_of(wall_time())},
               {"memory", memory_use().all},
               {"reports", std::move(reports)}};
  if (rule != nullptr) dossier["rule"] = rule_of(*rule);
  return text_of(dossier);
}

}  // namespace setsuna
