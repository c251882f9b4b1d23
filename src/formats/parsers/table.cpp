#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <map>

#include "calendar.hpp"
#include "parser.hpp"
#include "table_columns.hpp"

namespace setsuna {
namespace {

using Tool = TableColumns::Tool;
using Table = std::shared_ptr<const TableColumns>;

constexpr int most_lines_before_header = 20;
/// Into a pipe, vmstat repeats its header after a page. One that comes sooner is from a new run.
constexpr int64_t least_vmstat_page = 20;
constexpr size_t most_known_headers = 1000;

bool has_figure(std::string_view text) {
  for (TextCursor words(text); !words.at_end();) {
    if (is_figure(words.word())) return true;
  }
  return false;
}

/// With -H, pidstat gives epoch seconds where its clock would be.
bool is_epoch(std::string_view word) { return word.size() == 10 && is_digits(word); }

/// The header's words with single spaces, as columns widen between one printing and the next.
std::string header_key(std::string_view text) { return join(split(text, " \t"), " "); }

/// The output of sar, mpstat, pidstat, iostat, vmstat, df, ps and top, as it streams.
class TableParser final : public Parser {
 public:
  explicit TableParser(const FormatSettings& settings) : keep_first_(settings.keep_first) {}

  void parse(const Line& line, Records& records) override {
    if (!wrapped_.empty()) {
      const std::string whole = std::exchange(wrapped_, {}).append(" ").append(line.text);
      return parse({whole, line.number}, records);
    }
    TextCursor text(trim(line.text));
    const bool after_gap = std::exchange(after_gap_, text.at_end());
    if (text.at_end()) in_top_summary_ = false;
    if (text.at_end() || is_decoration(text, records)) return;

    // What looks like a clock at the start of a line of ps is a length of time.
    const bool of_ps = table_ && table_->tool == Tool::ps && !after_gap;
    const std::optional<Duration> clock = of_ps ? std::nullopt : take_clock(text);
    if (clock && (text.rest().starts_with("LINUX RESTART") || text.rest().starts_with("COM ")))
      return;
    // The closing averages have a word, in any language, where the clock was.
    const bool has_epoch = of_sysstat_ && is_epoch(TextCursor(text).word());
    if (!clock && !has_epoch && rows_have_clocks_ && !text.rest().starts_with('#')) return;
    if (TextCursor rest = text; has_epoch && !rest.word().empty() && !has_figure(rest.rest()))
      return start_table(fmt::format("Time {}", rest.rest()), false);

    if (!text.at_end() && !has_figure(text.rest()) && !is_wrapped_name(text) &&
        (clock || is_header(text.rest(), after_gap))) {
      return start_table(text.rest(), clock.has_value());
    }
    if (!table_) return note_headless(line);
    rows_have_clocks_ = clock || has_epoch;
    rows_have_figures_ = rows_have_figures_ || has_figure(text.rest());
    if (clock && !table_->clocked) start_table(header_, true);
    if (is_wrapped_name(text)) {
      wrapped_ = text.rest();
      return;
    }
    take_row({table_, clock ? clock : report_time_, line.number, std::string()}, text, line,
             records);
  }

  void end(Format::Ending ending, Records& records) override {
    if (!table_ && headless_lines_ > 0) throw no_header();
    if (ending != Format::Ending::complete) return;
    for (const Row& row : since_boot_)
      add_row(row, TextCursor(row.text), {row.text, row.number}, records);
  }

 private:
  struct Row {
    Table table;
    std::optional<Duration> time;
    int64_t number;
    /// Only of one that is held back.
    std::string text;
  };

  /// Banners and the like. It notes what they say.
  bool is_decoration(TextCursor text, Records& records) {
    const std::string_view whole = text.rest();
    in_top_summary_ =
        (in_top_summary_ && !whole.starts_with("PID ")) || whole.starts_with("top - ");
    const std::string_view first = text.word();
    const bool banner = first == "Linux" && whole.find('(') != std::string_view::npos;
    if (banner) {
      rows_have_clocks_ = false;
      of_sysstat_ = true;
      start_run();
      while (!text.at_end()) {
        if (const auto date = read_date(text.word())) records.set_date(*date);
      }
    }
    const bool groups_of_vmstat =
        !is_digit(first[0]) && whole.find("---") != std::string_view::npos && !has_figure(whole);
    const bool decoration = in_top_summary_ || banner || groups_of_vmstat ||
                            is_report_time(first, text) || is_from_date(whole);
    after_gap_ = decoration;
    return decoration;
  }

  /// With -t, iostat gives the date and time on a line above each report.
  bool is_report_time(std::string_view first, TextCursor rest) {
    constexpr size_t date_size = 10;
    if (first.size() < 8 || first[2] == ':' || !is_digit(first[0])) return false;
    if (rest.at_end() && first.size() > date_size + 8 && first[date_size] == 'T') {
      rest = TextCursor(first.substr(date_size + 1, 8));
      first = first.substr(0, date_size);
    }
    const auto clock = read_date(first) ? take_clock(rest) : std::nullopt;
    if (!clock || !rest.at_end()) return false;
    report_time_ = clock;
    return true;
  }

  /// A loop often runs `date` before the tool: `Sat Jan  2 09:13:20 UTC 2027`.
  static bool is_from_date(std::string_view text) {
    static const RE2 date(
        R"((?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) +(?:\w+ +){2,3}[\d:]{8} (?:[AP]M )?[A-Z+-]\S+(?: \d+)?)");
    return absl::ascii_isupper(text[0]) && RE2::FullMatch({text.data(), text.size()}, date);
  }

  /// Of a line with no figures. Under `ps -o user,comm`, rows have none either.
  [[nodiscard]] bool is_header(std::string_view text, bool after_gap) const {
    if (!table_ || after_gap || known_.contains(header_key(text))) return true;
    if (rows_have_figures_) return table_->tool != Tool::ps || is_in_capitals(text);
    // What stood above it was a title.
    return std::ranges::any_of(header_, absl::ascii_islower);
  }

  /// df puts a long name on a line of its own.
  [[nodiscard]] bool is_wrapped_name(TextCursor text) const {
    return table_ && table_->ends_in_text() && table_->names->size() > 2 &&
           text.word().find('/') != std::string_view::npos && text.at_end();
  }

  void start_table(std::string_view header, bool has_clock) {
    const bool clocked = has_clock || report_time_.has_value();
    if (known_.size() == most_known_headers) known_.clear();
    Table& known = known_[header_key(header)];
    if (!known || known->clocked != clocked)
      known = std::make_shared<TableColumns>(header, clocked);
    if (known->names->size() > max_columns)
      throw Error("a header has more columns than the limit of {}", max_columns);
    if (known->tool == Tool::iostat && std::ranges::count(since_boot_, known, &Row::table) > 0)
      end_first_report();
    if (known->tool == Tool::vmstat && rows_under_header_ < least_vmstat_page) start_run();
    rows_under_header_ = 0;
    table_ = known;
    header_ = std::string(header);
    rows_have_clocks_ = has_clock;
    rows_have_figures_ = rows_have_figures_ && has_clock;
  }

  void start_run() {
    since_boot_.clear();
    past_first_report_ = false;
  }

  void end_first_report() {
    since_boot_.clear();
    past_first_report_ = true;
  }

  /// A first report is held back: it covers the time since boot if another follows it.
  void take_row(Row row, TextCursor text, const Line& line, Records& records) {
    ++rows_under_header_;
    if (table_->tool == Tool::vmstat && !since_boot_.empty()) end_first_report();
    const bool sums_since_boot = table_->tool == Tool::vmstat || table_->tool == Tool::iostat;
    if (!sums_since_boot || keep_first_ || past_first_report_)
      return add_row(row, text, line, records);
    row.text = text.rest();
    since_boot_.push_back(std::move(row));
  }

  void add_row(const Row& row, TextCursor text, const Line& line, Records& records) {
    const TableColumns& table = *row.table;
    const size_t count = table.names->size();
    BatchBuilder& builder = records.start_row(table.names);
    if (table.clocked)
      row.time ? builder.add(spell_clock(*row.time, scratch_)) : builder.add(null_field);
    for (size_t column = builder.open_fields(); column + 1 < count && !text.at_end(); ++column)
      builder.add(table.read(table.take(text, column), column, scratch_));

    const std::string_view rest = text.rest();
    const std::string_view last = text.word();
    if (last.empty() || builder.open_fields() + 1 != count ||
        (!text.at_end() && !table.ends_in_text() && is_figure(last))) {
      return records.reject(line, fmt::format("it has {} fields than the {} of its header",
                                              last.empty() ? "fewer" : "more", count));
    }
    builder.add(table.ends_in_text() || !text.at_end() ? Field{rest}
                                                       : table.read(last, count - 1, scratch_));
    records.end_row(line);
  }

  void note_headless(const Line& line) {
    if (headless_lines_++ == 0)
      first_headless_ = fmt::format("line {}: {}", line.number, excerpt(line.text));
    if (headless_lines_ > most_lines_before_header) throw no_header();
  }

  [[nodiscard]] Error no_header() const {
    return Error(
        "no header came before {}\n  --format table needs the tool's whole output, with no grep in "
        "front",
        first_headless_);
  }

  bool keep_first_;
  std::map<std::string, Table> known_;
  Table table_;
  std::string header_;

  int64_t rows_under_header_ = 0;
  bool of_sysstat_ = false;
  bool after_gap_ = false;
  bool in_top_summary_ = false;
  bool rows_have_clocks_ = false;
  bool rows_have_figures_ = false;
  std::optional<Duration> report_time_;
  std::string wrapped_;

  std::vector<Row> since_boot_;
  bool past_first_report_ = false;

  int headless_lines_ = 0;
  std::string first_headless_;
  std::string scratch_;
};

}  // namespace

std::unique_ptr<Parser> make_table_parser(const FormatSettings& settings) {
  return std::make_unique<TableParser>(settings);
}

}  // namespace setsuna
