#include "setsuna/config/config.hpp"

#include "keys.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/state/folder.hpp"
#include "syntax.hpp"

namespace setsuna {
namespace {

using Names = std::vector<std::string>;

Names rule_keys() {
  Names keys{"query_timeout", "dry_run"};
  for (const OptionGroup& group : option_groups()) {
    for (const auto& option : group.options) {
      // Its name is in its tag.
      if (group.is_of_rule && option.name != "--name") keys.push_back(key_for(option.name));
    }
  }
  return keys;
}

std::string label_name(std::string_view written) {
  written = parse_text(written);
  const std::string name = fmt::format("{}{}", written.starts_with('@') ? "" : "@", written);
  return same_name(name, root_label) || same_name(name, error_label) ? upper_case(name) : name;
}

class ConfigReader {
 public:
  explicit ConfigReader(Mistakes& mistakes) : mistakes_(mistakes) {}

  Pipeline read(Section root, const std::vector<Entry>& overrides) {
    for (const Entry& entry : overrides) {
      root.take(entry.key, mistakes_);
      root.entries.push_back(entry);
    }
    read_options(root, top_level_keys(), defaults_, mistakes_);
    if (!defaults_.process.state_folder)
      mistakes_.attempt(
          root.place, [&] { defaults_.process.state_folder = state::default_folder(root.place); });
    pipeline_ = {.file = root.place,
                 .process = defaults_.process,
                 .publishes = !defaults_.actions.dry_run,
                 .query_timeout = defaults_.query_timeout};
    pipeline_.blocks = read_blocks(root, {"source", "label", "admin", "cluster"});
    name_streams_to_rollups();
    if (root.sections.end() == std::ranges::find(root.sections, "source", &Section::name))
      mistakes_.add(root.place, "it has no <source>");
    return std::move(pipeline_);
  }

 private:
  /// Calls `read` for each of a section's own that has one of these names.
  template <typename Read>
  void for_each_inside(Section& outer, const Names& allowed, const Read& read) {
    for (Section& section : outer.sections) {
      mistakes_.attempt(section.place, [&] {
        if (std::ranges::count(allowed, section.name) > 0) return read(section);
        throw Error("{} holds no <{}>\n  {}{}",
                    outer.name.empty() ? "the top level" : "this <" + outer.name + ">",
                    excerpt(section.name), did_you_mean(section.name, allowed),
                    advice_for(section, allowed));
      });
    }
  }

  static std::string advice_for(const Section& section, const Names& allowed) {
    if (is_one_of(section.name, {"parse", "security", "transport", "format", "buffer"}))
      return "Write its keys in the block itself";
    if (section.name == "rule") return "It belongs in a <stream>";
    return allowed.empty() ? "It holds no blocks" : "It may hold: " + join(allowed, " ");
  }

  std::vector<Block> read_blocks(Section& outer, Names allowed = {}) {
    allowed.insert(allowed.end(), {"filter", "match", "stream", "rollup"});
    std::vector<Block> blocks;
    for_each_inside(outer, allowed, [&](Section& section) {
      if (section.name == "source") return read_source(section);
      if (section.name == "label") return read_label(section);
      if (section.name == "admin") return read_admin(section);
      if (section.name == "cluster") return read_cluster(section);
      if (section.name == "rollup") return blocks.push_back(read_rollup(section));
      blocks.push_back(section.name == "stream" ? read_stream(section) : read_step(section));
    });
    return blocks;
  }

  std::optional<std::string> take_text(Section& section, std::string_view key) {
    const std::optional<Entry> entry = section.take(key, mistakes_);
    return entry ? std::optional(value_for(*entry, "NAME")) : std::nullopt;
  }

  std::optional<std::string> take_label(Section& section) {
    const auto name = take_text(section, "label");
    return name ? std::optional(label_name(*name)) : std::nullopt;
  }

  static Error no_type(const Section& section) {
    Names keys;
    for (const Entry& entry : section.entries) keys.push_back(entry.key);
    const std::string near = did_you_mean("type", keys);
    return Error("this <{}> needs the key type{}", section.name,
                 near.empty() ? "" : "\n  one of its keys is nearly that: did you mean type?");
  }

  TagPattern read_pattern(const std::string& place, std::string_view text) {
    TagPattern pattern;
    mistakes_.attempt(place,
                      [&] { pattern = at_place(excerpt(text), [&] { return TagPattern(text); }); });
    return pattern;
  }

  void read_source(Section& section) {
    SourceSettings source{
        .blocks = read_blocks(section), .label = take_label(section), .place = section.place};
    source.fingerprint = section.fingerprint();
    if (!section.argument.empty())
      mistakes_.add(section.place, "<source> takes no pattern; the key tag sets its tag");
    const auto type = take_text(section, "type");
    if (!type) throw no_type(section);
    try_values(section, mistakes_);
    Request request;
    read_options(section, keys_of_input(*type), request, mistakes_);
    request.input.type = lower_ascii(*type);
    request.input.place = section.place;
    request.input.is_routed = true;
    source.inputs = {std::move(request.input)};
    pipeline_.sources.push_back(std::move(source));
  }

  void read_label(Section& section) {
    refuse_keys(section, mistakes_);
    std::vector<Block> blocks = read_blocks(section);
    if (section.argument.empty()) throw Error("<label> needs a name, as in <label @NAME>");
    const std::string name = label_name(section.argument);
    if (name == root_label) throw Error("{} is the name of the top level", name);
    const auto [label, is_new] =
        pipeline_.labels.try_emplace(name, Pipeline::Label{section.place, std::move(blocks)});
    if (!is_new) throw Error("there is a <label {}> already, at {}", name, label->second.place);
  }

  Block read_step(Section& section) {
    const bool is_filter = section.name == "filter";
    Block block{is_filter ? Block::Kind::filter : Block::Kind::match,
                read_pattern(section.place, section.argument), section.place,
                lower_ascii(take_text(section, "type").value_or(""))};
    // Fluentd's names for a match that holds blocks, and for one that sends to a label.
    if (!is_filter && is_one_of(block.type, {"redirect", "relabel"})) block.type.clear();
    if (block.type != (is_filter ? "copy" : "")) {
      if (block.type.empty()) throw no_type(section);
      try_values(section, mistakes_);
      block.keys = {section.name, "", section.place, section.entries};
      for_each_inside(section, !is_filter && block.type == "forward" ? Names{"server"} : Names{},
                      [&](Section& inner) {
                        for_each_inside(inner, {}, [](const Section&) {});
                        block.keys.sections.push_back(inner);
                      });
      return block;
    }
    block.label = take_label(section);
    block.inner = read_blocks(section);
    if (!block.label && section.sections.empty()) {
      if (!is_filter) throw no_type(section);
      throw Error("a copy needs blocks inside it, or @label");
    }
    refuse_keys(section, mistakes_);
    if (block.label && !section.sections.empty())
      throw Error("it has both @label and blocks inside it; choose one");
    return block;
  }

  /// Sets the block's pattern, and gives its text if that is good.
  std::string take_from(Section& section, Block& block) {
    const auto from = section.take("from", mistakes_);
    if (!from) return "";
    std::string text = value_for(*from, "PATTERN");
    const size_t before = mistakes_.size();
    block.pattern = read_pattern(from->place, text);
    return mistakes_.size() == before ? text : "";
  }

  Block read_rollup(Section& section) {
    Block block{.kind = Block::Kind::rollup, .place = section.place};
    take_from(section, block);
    for_each_inside(section, {}, [](const Section&) {});
    block.fingerprint = section.fingerprint();
    block.rollup = read_rollup_keys(section, mistakes_);
    if (section.argument.find_first_of("*{") != std::string::npos)
      throw Error("<rollup> takes a name; the key from takes a pattern");
    if (!section.argument.empty()) block.rollup.name = unquote(section.argument);
    claim_name(rollups_, "rollup", block.rollup.name, section.place);
    return block;
  }

  void name_streams_to_rollups() {
    for_each_block(pipeline_, [&](Block& block) {
      if (block.kind != Block::Kind::rollup) return;
      block.rollup.streams = stream_patterns_;
      block.fingerprint += join(block.rollup.reading(), "\n");
    });
  }

  void read_admin(Section& section) {
    for_each_inside(section, {}, [](const Section&) {});
    std::optional<AdminSettings>& admin = pipeline_.process.admin;
    if (admin) throw Error("there is an <admin> already, at {}", admin->place);
    Request request;
    read_options(section, {"bind", "port", "token"}, request, mistakes_);
    const InputSettings& keys = request.input;
    admin = {
        {keys.host, keys.port.value_or(AdminSettings().endpoint.port)}, keys.token, section.place};
    admin->check();
  }

  void read_cluster(Section& section) {
    for_each_inside(section, {}, [](const Section&) {});
    if (pipeline_.process.cluster) throw Error("there is a <cluster> already");
    pipeline_.process.cluster = cluster::read_cluster_keys(section, mistakes_);
  }

  Block read_stream(Section& section) {
    Block block{.kind = Block::Kind::stream, .place = section.place};
    const std::string from = take_from(section, block);
    for (const Entry& entry : section.entries) {
      if (has_name(rule_keys(), entry.key))
        mistakes_.add(entry.place, entry.key + " belongs in a <rule> inside the stream");
    }
    std::erase_if(section.entries,
                  [](const Entry& entry) { return has_name(rule_keys(), entry.key); });
    if (section.argument.empty()) throw Error("<stream> needs a name, as in <stream web>");
    Request request;
    read_options({.entries = {{"stream", std::string(unquote(section.argument)), section.place}}},
                 {"stream"}, request, mistakes_);
    read_options(section, {"atime", "column"}, request, mistakes_);
    block.stream = {.name = request.stream.value_or(section.argument),
                    .window = request.window,
                    .format = {Keys::free, request.input.records.columns.names}};
    for_each_inside(section, {"rule"}, [&](Section& rule) {
      block.stream.rules.push_back(read_rule(rule, block.stream.name));
    });
    stream_patterns_.emplace_back(block.stream.name, from);
    claim_name(streams_, "stream", block.stream.name, section.place);
    return block;
  }

  RuleSettings read_rule(Section& section, const std::string& stream) {
    for_each_inside(section, {}, [](const Section&) {});
    try_values(section, mistakes_);
    Request request = defaults_;
    read_options(section, rule_keys(), request, mistakes_);
    request.actions.dry_run = request.actions.dry_run || defaults_.actions.dry_run;
    request.alert.name = section.argument.empty() ? stream : std::string(unquote(section.argument));
    claim_name(rules_, "rule", *request.alert.name, section.place);
    RuleSettings rule = request.rule();
    rule.place = section.place;
    rule.fingerprint = fmt::format("{} {} {}", section.fingerprint(), rule.query_timeout.count(),
                                   rule.actions.dry_run);
    return rule;
  }

  static void claim_name(std::map<std::string, std::string>& places, std::string_view noun,
                         const std::string& name, const std::string& place) {
    const auto [first, is_new] = places.try_emplace(upper_case(name), place);
    if (!is_new) throw Error("there is a {} named {} already, at {}", noun, name, first->second);
  }

  Mistakes& mistakes_;
  /// What the top level has set.
  Request defaults_;
  Pipeline pipeline_;
  // The place of each, by its name in upper case.
  std::map<std::string, std::string> streams_;
  std::map<std::string, std::string> rules_;
  std::map<std::string, std::string> rollups_;
  /// The names and patterns of all streams, on which rollups depend.
  std::vector<std::pair<std::string, std::string>> stream_patterns_;
};

}  // namespace

std::vector<std::string> top_level_keys() {
  return {"masterport",    "dbport",  "standalone", "errorlog", "debug",
          "query_timeout", "dry_run", "state_dir",  "fsync",    "max_memory"};
}

Pipeline read_config(const std::string& path, const std::vector<Entry>& overrides,
                     Mistakes& mistakes) {
  return ConfigReader(mistakes).read(read_sections(path, mistakes), overrides);
}

}  // namespace setsuna
