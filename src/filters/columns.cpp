#include <array>
#include <functional>

#include "kinds.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/record/batch_editor.hpp"

namespace setsuna {
namespace {

struct Settings {
  Columns keys;
  std::optional<std::string> key;
  std::optional<std::string> to;
};

using Key = Option<Settings>;
using Text = std::string_view;

// clang-format off
constexpr std::array remove_keys{
    Key{"key", "NAMES", "", [](Settings& s, Text names) { std::ranges::move(parse_names(names), std::back_inserter(s.keys)); },
        Key::Use::repeatable}};
constexpr std::array rename_keys{
    Key{"key", "NAME", "", [](Settings& s, Text name) { s.key = parse_text(name); }},
    Key{"to", "NAME", "", [](Settings& s, Text name) { s.to = parse_text(name); }}};
// clang-format on

/// Where the fields of the result come from.
struct Plan {
  struct Origin {
    size_t place;
    /// For a record that lacks that one.
    size_t otherwise;
  };

  std::shared_ptr<Columns> columns = std::make_shared<Columns>();
  std::vector<Origin> origins;
};

class ColumnFilter final : public Filter {
 public:
  explicit ColumnFilter(std::function<Plan(const Columns&)> make_plan)
      : make_plan_(std::move(make_plan)) {}

  void apply(Batch batch, FilterSink& sink) override {
    const Plan& plan = plans_.get(batch.columns, make_plan_);
    if (plan.origins.size() == batch.columns->size()) {
      batch.columns = plan.columns;
      return sink.pass(std::move(batch));
    }
    const BatchView records = batch.view();
    for (uint32_t index = 0; index < records.size(); ++index) {
      for (const auto& [place, otherwise] : plan.origins) {
        const Field field = records.field(index, place);
        editor_.builder().add(field.type == FieldType::absent ? records.field(index, otherwise)
                                                              : field);
      }
      editor_.end_record(batch, index);
    }
    sink.pass(editor_.finish(batch, plan.columns));
  }

 private:
  std::function<Plan(const Columns&)> make_plan_;
  ByColumns<Plan> plans_;
  BatchEditor editor_;
};

}  // namespace

std::unique_ptr<Filter> make_remove_filter(const Section& keys, Mistakes& mistakes) {
  Settings settings;
  read_keys(keys, remove_keys, settings, mistakes);
  if (settings.keys.empty()) throw Error("it needs the key key");
  return std::make_unique<ColumnFilter>([unwanted = settings.keys](const Columns& columns) {
    Plan plan;
    for (size_t place = 0; place < columns.size(); ++place) {
      if (has_name(unwanted, columns[place])) continue;
      plan.columns->push_back(columns[place]);
      plan.origins.push_back({place, place});
    }
    return plan;
  });
}

std::unique_ptr<Filter> make_rename_filter(const Section& keys, Mistakes& mistakes) {
  Settings settings;
  read_keys(keys, rename_keys, settings, mistakes);
  return std::make_unique<ColumnFilter>(
      [from = needed(settings.key, "key"), to = needed(settings.to, "to")](const Columns& columns) {
        const size_t renamed = place_of(columns, from);
        const size_t replaced = renamed < columns.size() ? place_of(columns, to) : columns.size();
        Plan plan;
        for (size_t place = 0; place < columns.size(); ++place) {
          if (place == replaced && place != renamed) continue;
          plan.columns->push_back(place == renamed ? to : columns[place]);
          plan.origins.push_back(
              {place, place == renamed && replaced < columns.size() ? replaced : place});
        }
        return plan;
      });
}

}  // namespace setsuna
