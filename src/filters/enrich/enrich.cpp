#include <array>

#include "kinds.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/formats/settings.hpp"
#include "setsuna/record/batch_editor.hpp"
#include "table_cache.hpp"

namespace setsuna {
namespace {

using Key = Option<EnrichSettings>;
using Text = std::string_view;

// clang-format off
constexpr std::array enrich_keys{
    Key{"path", "FILE", "", [](EnrichSettings& s, Text path) { s.path = path; }},
    Key{"separator", "TEXT", "", [](EnrichSettings& s, Text text) { s.separator = parse_separator(text); }},
    Key{"key", "NAMES", "", [](EnrichSettings& s, Text names) { s.key = parse_names(names); }},
    Key{"criteria", "JSON", "", [](EnrichSettings& s, Text json) { s.criteria.push_back(Criterion::parse(json)); },
        Key::Use::repeatable},
    Key{"lock_file", "FILE", "", [](EnrichSettings& s, Text path) { s.lock_file = path; }},
    Key{"lock_interval", "DURATION", "", [](EnrichSettings& s, Text time) { s.lock_interval = parse_length(time); }}};
// clang-format on

constexpr uint32_t none = UINT32_MAX;

/// How records of certain columns meet one table.
struct Meeting {
  LookupTable* table;
  /// The columns that may be part of the key: the table's place, and the record's.
  std::vector<std::pair<uint32_t, size_t>> shared;
  /// By criterion, and by column of the result: the cell to add there, or none.
  std::vector<std::vector<uint32_t>> cells;
  /// Of the last search.
  LookupTable::KeyColumns key;
  const LookupTable::Index* index = nullptr;
};

struct Plan {
  std::shared_ptr<const Columns> columns;
  std::vector<Meeting> meetings;
};

/// One record's way to its row.
struct Search {
  const LookupTable::Index* index = nullptr;
  size_t hash = 0;
  LookupTable::Row row;
  /// Set once the row is sure.
  const Meeting* meeting = nullptr;
};

class EnrichFilter final : public Filter {
 public:
  explicit EnrichFilter(EnrichSettings settings) : cache_(std::move(settings)) {
    for (const LookupTable& table : cache_.tables()) add_names(first_columns_, table.columns());
  }

  void start() override { cache_.watch(); }
  [[nodiscard]] Columns added_columns() const override { return first_columns_; }

  void apply(Batch batch, FilterSink& sink) override {
    if (cache_.update()) plans_.clear();
    Plan& plan =
        plans_.get(batch.columns, [&](const Columns& columns) { return make_plan(columns); });
    const BatchView records = batch.view();
    searches_.assign(records.size(), {});
    for (Meeting& meeting : plan.meetings) search(meeting, records);

    for (uint32_t index = 0; index < records.size(); ++index) {
      const auto& [unused_index, unused_hash, row, meeting] = searches_[index];
      for (size_t column = 0; column < plan.columns->size(); ++column) {
        const Field own = column < records.columns() ? records.field(index, column) : absent_field;
        const bool is_free = own.type == FieldType::absent && meeting != nullptr;
        const uint32_t cell = is_free ? meeting->cells[row.criterion()][column] : none;
        editor_.builder().add(cell == none ? own : Field{row.cell(cell)});
      }
      editor_.end_record(batch, index);
    }
    sink.pass(editor_.finish(batch, plan.columns));
  }

 private:
  static void add_names(Columns& columns, const Columns& more) {
    std::ranges::copy_if(more, std::back_inserter(columns),
                         [&](const std::string& name) { return !has_name(columns, name); });
  }

  Plan make_plan(const Columns& own) {
    Columns all = own;
    for (const LookupTable& table : cache_.tables()) add_names(all, table.columns());
    Plan plan{std::make_shared<Columns>(all)};
    for (LookupTable& table : cache_.tables()) plan.meetings.push_back(meet(table, own, all));
    const bool has_key = std::ranges::any_of(
        plan.meetings, [](const Meeting& each) { return !each.shared.empty(); });
    if (std::exchange(is_first_, false) && !has_key) {
      report(fmt::format("warning: enrich: the first record has no key column of {}\n  it has: {}",
                         *cache_.settings().path, excerpt(join(own, " "))));
    }
    return plan;
  }

  Meeting meet(LookupTable& table, const Columns& own, const Columns& all) const {
    const EnrichSettings& settings = cache_.settings();
    Meeting meeting{&table};
    meeting.cells.assign(settings.criteria.size() + 1, std::vector(all.size(), none));
    for (uint32_t cell = 0; cell < table.columns().size(); ++cell) {
      const std::string& name = table.columns()[cell];
      const size_t place = place_of(all, name);
      if (place < own.size() && (settings.key.empty() || has_name(settings.key, name)))
        meeting.shared.emplace_back(cell, place);
      for (size_t i = 0; i < meeting.cells.size(); ++i) {
        if (i == settings.criteria.size() || has_name(settings.criteria[i].values, name))
          meeting.cells[i][place] = cell;
      }
    }
    return meeting;
  }

  /// Each pass asks for the memory that the next one reads.
  void search(Meeting& meeting, BatchView records) {
    for (uint32_t index = 0; index < records.size(); ++index) {
      Search& search = searches_[index];
      search.index = search.meeting == nullptr && read_key(meeting, records, index)
                         ? &index_for(meeting)
                         : nullptr;
      if (search.index != nullptr)
        search.index->prefetch(search.hash = LookupTable::Index::hash_of(texts_));
    }
    for (Search& search : searches_) {
      if (search.index == nullptr) continue;
      search.row = search.index->guess(search.hash);
      if (search.row) search.row.prefetch();
    }
    for (uint32_t index = 0; index < records.size(); ++index) {
      Search& search = searches_[index];
      if (search.index == nullptr || !search.row) continue;
      read_key(meeting, records, index);
      search.row = search.index->confirm(search.row, search.hash, texts_);
      if (search.row) search.meeting = &meeting;
    }
  }

  /// Returns whether the record has a key.
  bool read_key(const Meeting& meeting, BatchView records, uint32_t index) {
    key_.resize(meeting.shared.size());
    texts_.resize(key_.size());
    size_t count = 0;
    for (const auto& [cell, place] : meeting.shared) {
      const Field field = records.field(index, place);
      key_[count] = cell;
      texts_[count] = trim(field.text);
      if (!field.is_null()) ++count;
    }
    key_.resize(count);
    texts_.resize(count);
    return count >= std::max<size_t>(1, cache_.settings().key.size());
  }

  const LookupTable::Index& index_for(Meeting& meeting) {
    if (meeting.key != key_) {
      meeting.key = key_;
      meeting.index = &meeting.table->index(key_);
      Columns names;
      for (const uint32_t cell : key_) names.push_back(meeting.table->columns()[cell]);
      cache_.expect_key(std::move(names));
    }
    return *meeting.index;
  }

  TableCache cache_;
  Columns first_columns_;
  bool is_first_ = true;
  ByColumns<Plan> plans_;
  std::vector<Search> searches_;
  /// Of the record that was read last.
  LookupTable::KeyColumns key_;
  LookupTable::KeyTexts texts_;
  BatchEditor editor_;
};

}  // namespace

std::unique_ptr<Filter> make_enrich_filter(const Section& keys, Mistakes& mistakes) {
  EnrichSettings settings;
  read_keys(keys, enrich_keys, settings, mistakes);
  needed(settings.path, "path");
  return std::make_unique<EnrichFilter>(std::move(settings));
}

}  // namespace setsuna
