#include "parser.hpp"

namespace setsuna {
namespace {

/// Each line that is not empty, as the one field `message`.
class NoneParser final : public Parser {
 public:
  [[nodiscard]] Columns known_columns() const override { return *columns_; }

  void parse(const Line& line, Records& records) override {
    if (line.text.empty()) return;
    records.start_row(columns_).add(line.text);
    records.end_row(line);
  }

 private:
  std::shared_ptr<const Columns> columns_ = std::make_shared<Columns>(Columns{"message"});
};

}  // namespace

std::unique_ptr<Parser> make_none_parser(const FormatSettings& /*settings*/) {
  return std::make_unique<NoneParser>();
}

}  // namespace setsuna
