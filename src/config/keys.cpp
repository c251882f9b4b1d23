#include "keys.hpp"

#include <array>

#include "setsuna/base/limits.hpp"
#include "setsuna/base/text.hpp"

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

// clang-format off
constexpr std::array source_keys{
    Key{"tag", "TAG", "", set_tag},
    Key{"bind", "ADDRESS", "", [](Request& r, Text host) { r.input.host = parse_text(host); }},
    Key{"port", "N", "", [](Request& r, Text port) { r.input.port = parse_port(port); }},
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

}  // namespace

void read_options(const Section& section, const std::vector<std::string>& keys, Request& request,
                  Mistakes& mistakes) {
  std::vector<Key> options;
  const auto add = [&](std::span<const Key> more) {
    std::ranges::copy_if(more, std::back_inserter(options), [&](const Key& option) {
      return std::ranges::count(keys, key_for(option.name)) > 0;
    });
  };
  add(source_keys);
  for (const OptionGroup& group : option_groups()) add(group.options);
  read_keys(section, options, request, mistakes);
}

}  // namespace setsuna
