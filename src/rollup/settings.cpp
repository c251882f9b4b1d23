#include "setsuna/rollup/settings.hpp"

#include <array>

#include "setsuna/base/limits.hpp"
#include "setsuna/record/zone.hpp"

namespace setsuna {
namespace {

using Key = Option<RollupSettings>;
using Settings = RollupSettings;
using Text = std::string_view;

void set_prefix(Settings& settings, Text prefix) {
  check_tag(prefix);
  settings.tag_prefix = prefix;
  if (!prefix.empty() && !prefix.ends_with('.')) settings.tag_prefix += '.';
}

void set_zone(Settings& settings, Text zone) {
  find_zone(parse_text(zone));
  settings.time.zone = parse_text(zone);
}

// clang-format off
constexpr std::array rollup_keys{
    Key{"sql", "SQL", "", [](Settings& s, Text sql) { s.statements.push_back({std::string(sql)}); }, Key::Use::repeatable},
    Key{"emit", "changes|final", "", [](Settings& s, Text when) { s.emit = static_cast<Settings::Emit>(parse_choice(when, {"changes", "final"})); }},
    Key{"flush_interval", "DURATION", "", [](Settings& s, Text time) { s.flush_interval = parse_length(time); }},
    Key{"retain", "DURATION", "", [](Settings& s, Text time) { s.retain = parse_length(time); }},
    Key{"tag_prefix", "TAG", "", set_prefix},
    Key{"time", "COLUMN", "", [](Settings& s, Text column) { s.time.column = parse_text(column); }},
    Key{"time_format", "FORMAT", "", [](Settings& s, Text format) { s.time.format = parse_text(format); }},
    Key{"timezone", "ZONE", "", set_zone}};
// clang-format on

}  // namespace

Instant RollupSettings::quiet_at(Instant last_news) const {
  const Duration quiet_time = std::max<Duration>(std::chrono::seconds(2), flush_interval / 2);
  return std::min(last_news, Instant::max() - quiet_time) + quiet_time;
}

std::vector<std::string> RollupSettings::reading() const {
  std::vector<std::string> texts{time.column.value_or(""), time.format.value_or(""),
                                 time.zone.value_or("")};
  for (const auto& [stream, pattern] : streams) texts.insert(texts.end(), {stream, pattern});
  return texts;
}

void RollupSettings::set_reading(const std::vector<std::string>& texts) {
  const auto given = [&](size_t i) {
    return texts.at(i).empty() ? std::nullopt : std::optional(texts[i]);
  };
  time = {given(0), given(1), given(2)};
  streams.clear();
  for (size_t i = 3; i + 1 < texts.size(); i += 2) streams.emplace_back(texts[i], texts[i + 1]);
}

RollupSettings read_rollup_keys(const Section& section, Mistakes& mistakes) {
  Settings settings;
  read_keys(section, rollup_keys, settings, mistakes);
  auto statement = settings.statements.begin();
  for (const Entry& entry : section.entries) {
    if (entry.key == "sql" && entry.value) statement++->place = entry.place;
  }
  return settings;
}

}  // namespace setsuna
