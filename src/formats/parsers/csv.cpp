#include <span>

#include "csv_cells.hpp"
#include "field_splitter.hpp"
#include "parser.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/report.hpp"
#include "text_cursor.hpp"

namespace setsuna {
namespace {

/// So many rows of one cell are a table of one column, not titles.
constexpr size_t most_titles = 10;

int64_t count_filled(const Cells& cells) {
  return std::ranges::count_if(cells, [](const std::string& cell) { return !trim(cell).empty(); });
}

bool is_figure(const std::string& cell) {
  const std::string_view text = trim(cell);
  return !text.empty() && text.find_first_not_of("0123456789.,-") == std::string_view::npos;
}

/// Outside quotes. Such a file may have an LF in a cell, and all before that would be its header.
bool has_bare_cr(std::string_view line) {
  bool is_quoted = false;
  for (const char c : trim(line)) {
    if (c == '\r' && !is_quoted) return true;
    is_quoted = is_quoted != (c == '"');
  }
  return false;
}

/// RFC 4180, as people save it.
class CsvParser final : public Parser {
 public:
  CsvParser(const FormatSettings& settings, std::optional<char> separator)
      : chosen_(separator), named_(settings.columns.names) {
    if (settings.separator.size() > 1) throw Error("-sep: in CSV the separator is one character");
    if (!settings.separator.empty()) chosen_ = settings.separator[0];
    assumes_tabs_ = separator == '\t' && settings.separator.empty();
  }

  [[nodiscard]] Columns known_columns() const override { return named_; }

  void parse(const Line& line, Records& records) override {
    if (!reader_.is_open()) {
      if (settled_ && take_plain_row(line, records)) return;
      if (line.number == 1 && named_.empty() && has_bare_cr(line.text)) throw ends_in_cr_alone();
      if (!settled_ && !choose_separator(line.text)) return;
      first_line_ = line.number;
      first_text_ = line.text.substr(0, 200);
    }
    const bool whole = reader_.read(line.text, line.ends_in_crlf ? "\r\n" : "\n");
    const Line row{row_bytes_ == 0 ? line.text : first_text_, first_line_};
    if ((row_bytes_ += line.text.size() + 1) > max_record_bytes) return reject_open_quote(records);
    if (!whole) return;
    row_bytes_ = 0;
    if (count_filled(reader_.cells()) > 0) take_row(reader_.cells(), row, records);
    reader_.forget_cells();
  }

  void parse_whole(const Line& line, Records& records) override {
    parse(line, records);
    if (reader_.is_open()) reject_open_quote(records);
  }

  [[nodiscard]] int64_t first_held_line() const override {
    if (!titles_.empty()) return titles_[0].first;
    return reader_.is_open() ? first_line_ : 0;
  }

  [[nodiscard]] size_t held_bytes() const override { return row_bytes_; }

  [[nodiscard]] bool is_undecided() const override { return titles_.size() > 1; }

  /// No wider row has come, so the titles were a table of one column.
  void decide(Records& records) override {
    if (titles_.empty()) return;
    const auto rows = std::exchange(titles_, {});
    if (assumes_tabs_ && rows[0].second.find_first_of(",;") != std::string::npos) {
      throw Error("line {} has commas or semicolons, and no tab\n  --format csv reads those",
                  rows[0].first);
    }
    if (!chosen_) use_separator(',', false);
    set_header({rows[0].second}, rows[0].first);
    settled_ = true;
    for (size_t i = 1; i < rows.size(); ++i)
      add_row({rows[i].second}, {rows[i].second, rows[i].first}, records);
  }

  void end(Format::Ending /*ending*/, Records& records) override {
    decide(records);
    if (reader_.is_open()) reject_open_quote(records);
    if (!settled_ && columns_ && header_line_ > 1)
      report(fmt::format("line {} was taken for the header, and no row follows it", header_line_));
  }

 private:
  /// Until there is a record, each line may be the header. Returns false for Excel's `sep=;`.
  bool choose_separator(std::string_view line) {
    const bool declares = line.size() == 5 && line.starts_with("sep=");
    if (declares && !chosen_) chosen_ = line[4];
    const char likeliest = chosen_.value_or(likeliest_separator(line));
    CellReader trial(likeliest);
    trial.read(line, "");
    CellReader present(separator_);
    present.read(line, "");
    // What was taken for the header may have been a title with a comma in it.
    const bool better =
        columns_ && named_.empty() && count_filled(present.cells()) != std::ssize(*columns_) &&
        std::ranges::none_of(trial.cells(), is_figure) &&
        count_filled(trial.cells()) >= std::ssize(*columns_) + (likeliest == separator_ ? 1 : 0);
    if (better) columns_.reset();
    if (!columns_) {
      use_separator(likeliest, line.find(std::string{likeliest, ' '}) != std::string_view::npos &&
                                   named_.empty());
    }
    return !declares;
  }

  void use_separator(char separator, bool padded) {
    separator_ = separator;
    padded_ = padded;
    reader_ = CellReader(separator, padded);
    splitter_ = FieldSplitter({.separator = {separator}, .keep_empty_fields = true});
  }

  /// Most rows have no quotes and the right number of cells.
  bool take_plain_row(const Line& line, Records& records) {
    const bool filled = !line.text.empty() && line.text[0] != separator_ && !is_blank(line.text[0]);
    if (padded_ || !filled || line.text.find('"') != std::string_view::npos ||
        line.text.starts_with(columns_->front()))
      return false;
    BatchBuilder& builder = records.start_row(columns_);
    splitter_.split(line, builder);
    const bool fits = builder.open_fields() == columns_->size();
    fits ? records.end_row(line) : records.drop_record();
    return fits;
  }

  void take_row(const Cells& cells, const Line& row, Records& records) {
    if (!columns_ && !named_.empty()) columns_ = std::make_shared<Columns>(named_);
    if (settled_ || !named_.empty() || !take_heading(cells, row, records)) {
      settled_ = true;
      add_row(cells, row, records);
    }
  }

  /// Returns whether the row is a title or the header.
  bool take_heading(const Cells& cells, const Line& row, Records& records) {
    if (columns_) return false;
    if (count_filled(cells) == 1 && !trim(cells[0]).empty()) {
      titles_.emplace_back(row.number, cells[0]);
      if (titles_.size() > most_titles) decide(records);
      return true;
    }
    if (std::ranges::all_of(cells, is_figure) && !titles_.empty()) {
      decide(records);
      return false;
    }
    titles_.clear();
    set_header(cells, row.number);
    return true;
  }

  void set_header(const Cells& cells, int64_t line) {
    if (std::ranges::all_of(cells, is_figure))
      throw Error("line {} has only numbers, so it is no header\n  name the columns with -column",
                  line);
    if (cells.size() > max_columns)
      throw Error("line {} has more columns than the limit of {}", line, max_columns);
    Columns names;
    for (const std::string& cell : cells) names.emplace_back(trim(cell));
    while (names.back().empty()) names.pop_back();
    header_ = names;
    header_line_ = line;
    for (size_t i = 0; i < names.size(); ++i) {
      if (names[i].empty()) names[i] = fmt::format("column{}", i);
    }
    columns_ = std::make_shared<Columns>(made_unique(std::move(names)));
  }

  void add_row(const Cells& cells, const Line& row, Records& records) {
    size_t count = cells.size();
    while (count > columns_->size() && trim(cells[count - 1]).empty()) --count;
    if (count != columns_->size()) {
      return records.reject(
          row,
          fmt::format("it has {}, but {} {}", count_of(static_cast<int64_t>(count), "field"),
                      named_.empty() ? "the header has" : "-column names", columns_->size()),
          "-offset N skips lines above the header; -sep sets the separator");
    }
    const std::span<const std::string> fields(cells.data(), count);
    // Files that were joined end to end repeat their header.
    if (count > 1 && std::ranges::equal(fields, header_, {}, trim)) return;
    BatchBuilder& builder = records.start_row(columns_);
    for (const std::string& field : fields) builder.add(field);
    records.end_row(row);
  }

  void reject_open_quote(Records& records) {
    reader_ = CellReader(separator_, padded_);
    row_bytes_ = 0;
    records.reject({first_text_, first_line_},
                   "a quote that opens here is not closed within the input, or within 16 MiB");
  }

  std::optional<char> chosen_;
  bool assumes_tabs_ = false;
  Columns named_;
  char separator_ = ',';
  bool padded_ = false;
  CellReader reader_{separator_};
  FieldSplitter splitter_{FormatSettings()};

  /// The rows of one cell before the header, by their line numbers.
  std::vector<std::pair<int64_t, std::string>> titles_;
  Columns header_;
  int64_t header_line_ = 0;
  std::shared_ptr<const Columns> columns_;
  /// Whether there has been a record.
  bool settled_ = false;

  // Of the row that is being read.
  int64_t first_line_ = 0;
  std::string first_text_;
  size_t row_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Parser> make_csv_parser(const FormatSettings& settings) {
  return std::make_unique<CsvParser>(settings, std::nullopt);
}

std::unique_ptr<Parser> make_tsv_parser(const FormatSettings& settings) {
  return std::make_unique<CsvParser>(settings, '\t');
}

}  // namespace setsuna
