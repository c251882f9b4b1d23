#include "pairs.hpp"

namespace setsuna {
namespace {

std::string_view read_ltsv(TextCursor line, Records& records) {
  while (!line.at_end()) {
    const std::string_view pair = line.until("\t");
    if (pair.empty()) continue;
    const size_t colon = pair.find(':');
    if (colon == 0 || colon == std::string_view::npos) return "a field is not label:value";
    records.add(pair.substr(0, colon), {pair.substr(colon + 1)});
  }
  return "";
}

}  // namespace

std::unique_ptr<Parser> make_ltsv_parser(const FormatSettings& settings) {
  return make_pairs_parser(read_ltsv, settings);
}

}  // namespace setsuna
