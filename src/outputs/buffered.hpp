#pragma once

#include <concepts>

#include "kinds.hpp"
#include "record_text.hpp"
#include "setsuna/base/duration.hpp"
#include "setsuna/record/zone.hpp"

/// What the outputs that have a destination share: the keys of the buffer, and of lines of text.
namespace setsuna {

/// Throws Error unless it can name a file or a folder.
std::string parse_file_name(std::string_view text);

/// Sets the settings, which derive from BufferSettings and perhaps from TextSettings, by a section
/// that has their keys and these.
template <typename Settings>
void read_output_keys(const Section& section,
                      std::type_identity_t<std::span<const Option<Settings>>> own,
                      Settings& settings, Mistakes& mistakes) {
  using Key = Option<Settings>;
  using Text = std::string_view;
  std::vector<Key> keys(own.begin(), own.end());
  const auto add = [&](std::initializer_list<Key> more) {
    std::ranges::copy(more, std::back_inserter(keys));
  };
  // clang-format off
  if constexpr (std::derived_from<Settings, TextSettings>) {
    add({
        Key{"format", "json|csv|fluentd", "", [](Settings& s, Text name) { s.form = static_cast<TextSettings::Form>(parse_choice(name, {"json", "csv", "fluentd"})); }},
        Key{"column", "NAMES", "", [](Settings& s, Text names) { s.columns = parse_names(names); }},
        Key{"timezone", "ZONE", "", [](Settings& s, Text zone) { s.zone = find_zone(parse_text(zone)); }}});
  }
  if constexpr (requires { settings.gzip; })
    keys.push_back({"compress", "gzip|text", "", [](Settings& s, Text name) { s.gzip = parse_choice(name, {"gzip", "text"}) == 0; }});
  add({
      Key{"flush_interval", "DURATION", "", [](Settings& s, Text time) { s.flush_interval = parse_duration(time); }},
      Key{"chunk_limit_size", "SIZE", "", [](Settings& s, Text size) { s.chunk_size = parse_size(size, 256L << 20); }},
      Key{"buffer_limit", "SIZE", "", [](Settings& s, Text size) { s.limit = parse_size(size, 1L << 50); }},
      Key{"overflow", "block|drop_oldest", "", [](Settings& s, Text way) { s.drops_oldest = parse_choice(way, {"block", "drop_oldest"}) == 1; }},
      Key{"retry_max_interval", "DURATION", "", [](Settings& s, Text time) { s.longest_back_off = parse_length(time); }},
      Key{"id", "NAME", "", [](Settings& s, Text name) { s.id = parse_file_name(name); }}});
  // clang-format on
  read_keys(section, keys, settings, mistakes);
}

OutputParts make_buffered_output(const BufferSettings& settings,
                                 std::unique_ptr<Destination> destination);

/// Each destination has a buffer of its own, and gets the records with certain values of a field.
OutputParts make_sharded_output(const BufferSettings& settings,
                                std::vector<std::unique_ptr<Destination>> destinations,
                                std::string field);

}  // namespace setsuna
