#include "pairs.hpp"

namespace setsuna {
namespace {

class PairsParser final : public Parser {
 public:
  PairsParser(ReadPairs read, const FormatSettings& settings)
      : read_(read), multiline_(settings.multiline.has_value()) {}

  void parse(const Line& line, Records& records) override {
    if (trim(line.text).empty()) return;
    TextCursor text(line.text);
    std::string fault;
    try {
      fault =
          read_(TextCursor(multiline_ ? text.until("\n") : text.take(line.text.size())), records);
      if (!text.at_end()) records.add("extra", {text.rest()});
    } catch (const Error& error) {
      fault = error.what();
    }
    fault.empty() ? records.end_object(line) : records.reject(line, fault);
  }

 private:
  ReadPairs read_;
  bool multiline_;
};

}  // namespace

std::unique_ptr<Parser> make_pairs_parser(ReadPairs read, const FormatSettings& settings) {
  return std::make_unique<PairsParser>(read, settings);
}

}  // namespace setsuna
