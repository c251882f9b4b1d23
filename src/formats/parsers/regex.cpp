#include "setsuna/record/regex.hpp"

#include "parser.hpp"

namespace setsuna {
namespace {

/// The named groups of an expression. A line that does not match is passed over, as by grep.
class RegexParser final : public Parser {
 public:
  explicit RegexParser(const std::string& pattern) : regex_("(?s)" + pattern) {
    auto names = std::make_shared<Columns>();
    for (const auto& [number, name] : regex_.group_names()) {
      numbers_.push_back(static_cast<size_t>(number));
      names->push_back(name);
    }
    if (names->empty()) throw Error("it has no named group, such as (?P<ip>\\S+)");
    columns_ = std::move(names);
    groups_.resize(numbers_.back() + 1);
  }

  [[nodiscard]] Columns known_columns() const override { return *columns_; }

  void parse(const Line& line, Records& records) override {
    if (regex_.match(line.text, groups_)) add(line, records);
  }

  void parse_whole(const Line& line, Records& records) override {
    regex_.match(line.text, groups_) ? add(line, records)
                                     : records.reject(line, "it does not match the expression");
  }

 private:
  void add(const Line& line, Records& records) {
    BatchBuilder& builder = records.start_row(columns_);
    for (const size_t number : numbers_)
      builder.add(groups_[number].data() != nullptr ? Field{groups_[number]} : null_field);
    records.end_row(line);
  }

  Regex regex_;
  std::shared_ptr<const Columns> columns_;
  std::vector<size_t> numbers_;
  std::vector<std::string_view> groups_;
};

}  // namespace

std::unique_ptr<Parser> make_regex_parser(const FormatSettings& settings) {
  return at_place("--regex", [&] { return std::make_unique<RegexParser>(*settings.regex); });
}

}  // namespace setsuna
