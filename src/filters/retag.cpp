#include <absl/strings/str_replace.h>

#include <array>

#include "kinds.hpp"

namespace setsuna {
namespace {

struct Settings {
  std::string tag = "${tag}";
  std::optional<std::string> removed;
  std::optional<std::string> added;
};

using Key = Option<Settings>;
using Text = std::string_view;

std::string parse_prefix(Text text) {
  text = parse_text(text);
  return std::string(text.ends_with('.') ? text.substr(0, text.size() - 1) : text);
}

void set_tag(Settings& settings, Text tag) {
  if (absl::StrReplaceAll(std::string(tag), {{"${tag}", ""}}).find("${") != std::string::npos)
    throw Error("the only placeholder is ${{tag}}");
  settings.tag = parse_text(tag);
}

// clang-format off
constexpr std::array retag_keys{
    Key{"tag", "TAG", "", set_tag},
    Key{"remove_prefix", "PREFIX", "", [](Settings& s, Text prefix) { s.removed = parse_prefix(prefix); }},
    Key{"add_prefix", "PREFIX", "", [](Settings& s, Text prefix) { s.added = parse_prefix(prefix); }}};
// clang-format on

class RetagFilter final : public Filter {
 public:
  explicit RetagFilter(Settings settings) : settings_(std::move(settings)) {}

  void apply(Batch batch, FilterSink& sink) override {
    std::string tag = batch.tag;
    if (settings_.removed && (tag + '.').starts_with(*settings_.removed + '.'))
      tag.erase(0, settings_.removed->size() + 1);
    tag = absl::StrReplaceAll(settings_.tag, {{"${tag}", tag}});
    if (settings_.added) tag = tag.empty() ? *settings_.added : *settings_.added + '.' + tag;
    if (!tag.empty()) batch.tag = std::move(tag);
    sink.pass(std::move(batch));
  }

 private:
  Settings settings_;
};

}  // namespace

std::unique_ptr<Filter> make_retag_filter(const Section& keys, Mistakes& mistakes) {
  Settings settings;
  read_keys(keys, retag_keys, settings, mistakes);
  if (keys.entries.empty()) throw Error("it needs the key tag, add_prefix or remove_prefix");
  return std::make_unique<RetagFilter>(std::move(settings));
}

}  // namespace setsuna
