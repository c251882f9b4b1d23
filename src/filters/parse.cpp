#include <array>
#include <map>

#include "kinds.hpp"
#include "setsuna/formats/text_parser.hpp"
#include "setsuna/record/batch_editor.hpp"
#include "verdicts.hpp"

namespace setsuna {
namespace {

struct Settings {
  std::string key = "message";
  FormatSettings format;
};

using Key = Option<Settings>;
using Text = std::string_view;

// clang-format off
constexpr std::array parse_keys{
    Key{"key", "NAME", "", [](Settings& s, Text name) { s.key = parse_text(name); }},
    Key{"format", "NAME", "", [](Settings& s, Text name) { s.format.name = parse_text(name); }},
    Key{"regex", "EXPRESSION", "", [](Settings& s, Text pattern) { s.format.regex = pattern; }},
    Key{"column", "NAMES", "", [](Settings& s, Text names) { s.format.columns = parse_columns(names); }},
    Key{"sep", "TEXT", "", [](Settings& s, Text text) { s.format.separator = parse_separator(text); }},
    Key{"sept", "1|2", "", [](Settings& s, Text mode) { s.format.keep_empty_fields = parse_choice(mode, {"1", "2"}) == 0; }}};
// clang-format on

/// A record's columns followed by those that were found in it, and where each is in those.
struct Merge {
  std::shared_ptr<const Columns> columns;
  std::vector<size_t> found_at;
};

Merge merge(Columns own, const Columns& found) {
  std::vector<size_t> found_at(own.size(), found.size());
  const Columns first = own;
  for (size_t place = 0; place < found.size(); ++place) {
    if (const size_t at = place_of(first, found[place]); at < first.size()) {
      found_at[at] = place;
    } else {
      own.push_back(found[place]);
      found_at.push_back(place);
    }
  }
  return {std::make_shared<Columns>(std::move(own)), std::move(found_at)};
}

/// Adds the fields that a format finds in one field. They replace those of the same names.
class ParseFilter final : public Filter {
 public:
  explicit ParseFilter(Settings settings)
      : key_(settings.key), parser_(noting_failures(std::move(settings.format))) {}

  void apply(Batch batch, FilterSink& sink) override {
    const size_t column = place_of(*batch.columns, key_);
    if (column == batch.columns->size()) return sink.pass(std::move(batch));
    const BatchView records = batch.view();
    first_ = std::exchange(end_, end_ + records.size());
    for (uint32_t index = 0; index < records.size(); ++index) {
      const Field field = records.field(index, column);
      if (!field.is_null()) parser_.add(field.text, first_ + index, records.time(index));
    }

    Verdicts verdicts;
    next_ = 0;
    for (const Batch& found : parser_.take()) add_found(batch, found, verdicts);
    add_unparsed(batch, records.size(), verdicts);
    end_batch(batch, verdicts);
    failures_.clear();
    verdicts.hand_to(sink);
  }

 private:
  FormatSettings noting_failures(FormatSettings format) {
    format.on_bad_record = [this](int64_t number, std::string_view /*text*/,
                                  std::string_view cause) {
      failures_.try_emplace(number - first_, fmt::format("cannot parse {}: {}", key_, cause));
    };
    return format;
  }

  void add_found(const Batch& batch, const Batch& found, Verdicts& verdicts) {
    const Merge& plan =
        merges_.get(batch.columns, [](const Columns&) { return ByColumns<Merge>(); })
            .get(found.columns, [&](const Columns& names) { return merge(*batch.columns, names); });
    for (uint32_t place = 0; place < found.view().size(); ++place) {
      // A table may hold a row back until its next line has come, whose record it then joins.
      const auto index = static_cast<uint32_t>(std::max<int64_t>(0, found.lines[place] - first_));
      if (failures_.contains(index)) continue;
      add_unparsed(batch, index, verdicts);
      next_ = std::max(next_, index + 1);
      start_record(batch, plan.columns, verdicts);
      for (size_t column = 0; column < plan.found_at.size(); ++column) {
        const size_t at = plan.found_at[column];
        const Field field =
            at < found.columns->size() ? found.view().field(place, at) : absent_field;
        const bool keeps_own = field.type == FieldType::absent && column < batch.columns->size();
        editor_.builder().add(keeps_own ? batch.view().field(index, column) : field);
      }
      editor_.end_record(batch, index);
    }
  }

  /// Those before `end` in which nothing was found, such as a header, go on as they are.
  void add_unparsed(const Batch& batch, uint32_t end, Verdicts& verdicts) {
    for (; next_ < end; ++next_) {
      const auto failure = failures_.find(next_);
      start_record(batch, batch.columns, verdicts,
                   failure == failures_.end() ? "" : failure->second);
      editor_.builder().add_all(batch.view(), next_);
      editor_.end_record(batch, next_);
    }
  }

  void start_record(const Batch& batch, const std::shared_ptr<const Columns>& columns,
                    Verdicts& verdicts, std::string_view cause = "") {
    if (columns == columns_ && cause == cause_) return;
    end_batch(batch, verdicts);
    columns_ = columns;
    cause_ = cause;
  }

  void end_batch(const Batch& batch, Verdicts& verdicts) {
    if (editor_.builder().empty()) return;
    Batch ended = editor_.finish(batch, columns_);
    cause_.empty() ? verdicts.pass(std::move(ended)) : verdicts.fail(std::move(ended), cause_);
  }

  std::string key_;
  TextParser parser_;
  ByColumns<ByColumns<Merge>> merges_;
  /// All records are numbered. These are the present batch's.
  int64_t first_ = 0;
  int64_t end_ = 0;
  /// By index.
  std::map<int64_t, std::string> failures_;

  /// The first record that has not been given out.
  uint32_t next_ = 0;
  BatchEditor editor_;
  /// Of the records in the editor. The cause is empty unless they have failed.
  std::shared_ptr<const Columns> columns_;
  std::string cause_;
};

}  // namespace

std::unique_ptr<Filter> make_parse_filter(const Section& keys, Mistakes& mistakes) {
  Settings settings;
  read_keys(keys, parse_keys, settings, mistakes);
  const FormatSettings& format = settings.format;
  if (!format.name && !format.regex && format.columns.names.empty() && format.separator.empty())
    throw Error("it needs the key format, regex or column");
  refuse_header(format);
  return std::make_unique<ParseFilter>(std::move(settings));
}

}  // namespace setsuna
