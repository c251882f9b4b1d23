#include "field_splitter.hpp"
#include "parser.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/regex.hpp"

namespace setsuna {
namespace {

/// How many lines are looked at for a tool whose columns move.
constexpr int lines_sampled = 5;

/// Fields between separators.
class SplitParser final : public Parser {
 public:
  explicit SplitParser(const FormatSettings& settings)
      : splitter_(settings), named_(settings.columns.names) {
    if (!named_.empty()) columns_ = std::make_shared<Columns>(named_);
  }

  [[nodiscard]] Columns known_columns() const override { return named_; }

  void parse(const Line& line, Records& records) override {
    if (to_sample_ > 0) suggest_format(line.text);
    BatchBuilder& builder = records.start_row(columns_);
    splitter_.split(line, builder);
    const size_t fields = builder.open_fields();
    if (fields == 0) return;
    if (columns_ && fields == columns_->size()) return records.end_row(line);
    if (columns_ || fields > max_columns) return reject(line, fields, records);

    records.drop_record();
    columns_ = numbered_columns(fields);
    parse(line, records);
  }

 private:
  void suggest_format(std::string_view line) {
    static const Regex sar(R"(^\d\d:\d\d:\d\d [AP]M +(CPU +%|(\S+ +)?\d+[.,]\d\d +\d+[.,]\d\d))");
    static const Regex top(R"(^top - \d\d:\d\d:\d\d up )");
    --to_sample_;
    if (sar.found_in(line)) {
      report(
          "this looks like sar with an AM/PM clock, which shifts every column by one; --format "
          "table reads it by name");
    } else if (top.found_in(line)) {
      report(
          "this looks like top, whose columns move with the uptime; --format top reads it by name");
    } else {
      return;
    }
    to_sample_ = 0;
  }

  void reject(const Line& line, size_t fields, Records& records) const {
    const size_t wanted = columns_ ? columns_->size() : max_columns;
    const char* decider = named_.empty() ? "the first record has" : "-column names";
    const char* remedy =
        fields > wanted ? R"(-column "A B REST..." lets the last column take the rest of the line)"
                        : "-sept 1 keeps empty fields";
    records.reject(
        line,
        fmt::format("it has {}, but {} {}", count_of(static_cast<int64_t>(fields), "field"),
                    columns_ ? decider : "the limit is", wanted),
        fmt::format("-offset N skips a header; -sep sets the separator;\n  {}; --format reads "
                    "tables, CSV and logs",
                    remedy));
  }

  FieldSplitter splitter_;
  Columns named_;
  std::shared_ptr<const Columns> columns_;
  int to_sample_ = lines_sampled;
};

}  // namespace

std::unique_ptr<Parser> make_split_parser(const FormatSettings& settings) {
  return std::make_unique<SplitParser>(settings);
}

}  // namespace setsuna
