#include "keys.hpp"

#include <array>

#include "setsuna/base/command.hpp"
#include "setsuna/base/limits.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/net/http_client.hpp"
#include "setsuna/record/regex.hpp"
#include "setsuna/rules/trigger.hpp"

namespace setsuna {
namespace {

using Key = Option<Request>;
using Text = std::string_view;

void set_tag(Request& request, Text tag) {
  check_tag(tag);
  request.input.tag = parse_text(tag);
}

void set_protocol(Request& request, Text name) {
  const size_t choice = parse_choice(name, {"tcp", "udp", "both"});
  request.input.tcp = choice != 1;
  request.input.udp = choice != 0;
}

/// The name of an app may have spaces.
void add_app_token(Request& request, Text both) {
  const size_t gap = (both = trim(both)).find_last_of(" \t");
  if (gap == Text::npos) throw Error("expected an app's name, a space and its token");
  const Text app = trim(both.substr(0, gap));
  if (!request.input.app_tokens.emplace(app, both.substr(gap + 1)).second)
    throw Error("app {} has one already", excerpt(app));
}

// clang-format off
constexpr std::array file_keys{
    Key{"state_dir", "FILE", "", [](Request& r, Text path) { r.process.state_folder = path; }},
    Key{"fsync", "", "", [](Request& r, Text on) { r.process.syncs = parse_switch(on); }},
    Key{"tag", "TAG", "", set_tag},
    Key{"bind", "ADDRESS", "", [](Request& r, Text host) { r.input.host = parse_text(host); }},
    Key{"port", "N", "", [](Request& r, Text port) { r.input.port = parse_port(port); }},
    Key{"http_port", "N", "", [](Request& r, Text port) { r.input.port = parse_port(port); }},
    Key{"udp_port", "N", "", [](Request& r, Text port) { r.input.udp_port = parse_port(port); }},
    Key{"app_token", "APP SECRET", "", add_app_token, Key::Use::repeatable},
    Key{"protocol", "tcp|udp|both", "", set_protocol},
    Key{"cert_path", "FILE", "", [](Request& r, Text path) { r.input.certificate = path; }},
    Key{"private_key_path", "FILE", "", [](Request& r, Text path) { r.input.private_key = path; }},
    Key{"shared_key", "SECRET", "", [](Request& r, Text key) { r.input.shared_key = parse_text(key); }},
    Key{"self_hostname", "NAME", "", [](Request& r, Text name) { r.input.own_name = parse_text(name); }},
    Key{"command", "COMMAND", "", [](Request& r, Text command) { r.input.command = command; }},
    Key{"interval", "DURATION", "", [](Request& r, Text time) { r.input.interval = parse_length(time); }},
    Key{"path", "FILES", "", [](Request& r, Text pattern) { r.input.paths.emplace_back(pattern); }, Key::Use::repeatable},
    Key{"exclude_path", "FILES", "", [](Request& r, Text pattern) { r.input.excluded_paths.emplace_back(pattern); }, Key::Use::repeatable},
    Key{"read_from_head", "", "", [](Request& r, Text on) { r.input.from_head = parse_switch(on); }},
};
// clang-format on

void try_value(const Entry& entry) {
  static const Regex ruby(R"(#\{[A-Za-z].*\})");
  const std::string& value = *entry.value;
  if (is_one_of(entry.key, {"trigger", "where"})) static_cast<void>(Trigger(value, entry.key));
  at_place(entry.key, [&] {
    if (entry.key == "event") find_command(value_for(entry, "COMMAND"));
    if (entry.key == "webhook") static_cast<void>(HttpClient({value}));
    if (ruby.found_in(value))
      throw Error("Ruby is not run here\n  ${{NAME}} is a variable of the environment");
    if (is_one_of(entry.key, {"regex", "multiline"}) && value.starts_with("/^"))
      throw Error("write it without the slashes around it");
  });
}

}  // namespace

void try_values(Section& section, Mistakes& mistakes) {
  std::erase_if(section.entries, [&](const Entry& entry) {
    const size_t before = mistakes.size();
    if (entry.value) mistakes.attempt(entry.place, [&] { try_value(entry); });
    return mistakes.size() > before && section.name == "rule";
  });
}

void read_options(const Section& section, const std::vector<std::string>& keys, Request& request,
                  Mistakes& mistakes) {
  std::vector<Key> options;
  const auto add = [&](std::span<const Key> more) {
    std::ranges::copy_if(more, std::back_inserter(options), [&](const Key& option) {
      return std::ranges::count(keys, key_for(option.name)) > 0;
    });
  };
  add(file_keys);
  for (const OptionGroup& group : option_groups()) add(group.options);
  read_keys(section, options, request, mistakes);
}

}  // namespace setsuna
