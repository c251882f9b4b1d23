#include <absl/strings/str_replace.h>

#include <array>

#include "kinds.hpp"
#include "setsuna/base/host.hpp"
#include "setsuna/record/batch_editor.hpp"
#include "setsuna/record/zone.hpp"

namespace setsuna {
namespace {

struct Settings {
  std::optional<std::string> key;
  std::optional<std::string> value;
  bool is_host_name = false;
  std::string format = "%Y-%m-%dT%H:%M:%E*S%Ez";
  absl::TimeZone zone = absl::LocalTimeZone();
};

using Key = Option<Settings>;
using Text = std::string_view;

/// Ruby's ways to ask for the digits of a second, as Abseil spells them.
std::string with_fractions(Text format) {
  return absl::StrReplaceAll(std::string(format), {{"%%", "%%"},
                                                   {"%L", "%E3f"},
                                                   {"%3N", "%E3f"},
                                                   {"%6N", "%E6f"},
                                                   {"%9N", "%E9f"},
                                                   {"%N", "%E9f"}});
}

// clang-format off
constexpr Key key_key{"key", "NAME", "", [](Settings& s, Text name) { s.key = parse_text(name); }};
constexpr std::array set_keys{
    key_key,
    Key{"value", "TEXT", "", [](Settings& s, Text value) { s.value = value; }},
    Key{"value_hostname", "", "", [](Settings& s, Text on) { s.is_host_name = parse_switch(on); }}};
constexpr std::array time_keys{
    key_key,
    Key{"format", "FORMAT", "", [](Settings& s, Text format) { s.format = with_fractions(parse_text(format)); }},
    Key{"timezone", "ZONE", "", [](Settings& s, Text zone) { s.zone = find_zone(parse_text(zone)); }}};
// clang-format on

/// Gives each record the Field that `make(batch, index)` gives.
template <typename Make>
class FieldFilter final : public Filter {
 public:
  FieldFilter(std::string key, Make make) : writer_(std::move(key)), make_(std::move(make)) {}

  void apply(Batch batch, FilterSink& sink) override {
    sink.pass(writer_.write(batch, [&](uint32_t index) { return make_(batch, index); }));
  }

 private:
  FieldWriter writer_;
  Make make_;
};

template <typename Make>
std::unique_ptr<Filter> field_filter(std::string key, Make make) {
  return std::make_unique<FieldFilter<Make>>(std::move(key), std::move(make));
}

class TimeSpeller {
 public:
  explicit TimeSpeller(const Settings& settings) : format_(settings.format), zone_(settings.zone) {}

  Field operator()(const Batch& batch, uint32_t index) {
    const EventTime time = batch.event_time(index);
    if (std::exchange(time_, time) != time)
      text_ = absl::FormatTime(format_, absl::FromChrono(time), zone_);
    return {text_, format_ == "%s" ? FieldType::number : FieldType::text};
  }

 private:
  std::string format_;
  absl::TimeZone zone_;
  EventTime time_ = EventTime::min();
  std::string text_;
};

}  // namespace

std::unique_ptr<Filter> make_set_filter(const Section& keys, Mistakes& mistakes) {
  Settings settings;
  read_keys(keys, set_keys, settings, mistakes);
  if (settings.is_host_name == settings.value.has_value())
    throw Error("it needs one of the keys value and value_hostname");
  return field_filter(needed(settings.key, "key"),
                      [value = settings.value.value_or(host_name())](const Batch&, uint32_t) {
                        return Field{value};
                      });
}

std::unique_ptr<Filter> make_include_tag_filter(const Section& keys, Mistakes& mistakes) {
  Settings settings;
  read_keys(keys, std::array{key_key}, settings, mistakes);
  return field_filter(settings.key.value_or("tag"),
                      [](const Batch& batch, uint32_t) { return Field{batch.tag}; });
}

std::unique_ptr<Filter> make_include_time_filter(const Section& keys, Mistakes& mistakes) {
  Settings settings;
  read_keys(keys, time_keys, settings, mistakes);
  return field_filter(settings.key.value_or("time"), TimeSpeller(settings));
}

}  // namespace setsuna
