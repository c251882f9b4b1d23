#include "kinds.hpp"
#include "setsuna/formats/format.hpp"
#include "setsuna/formats/text_parser.hpp"

namespace setsuna {

std::string_view headings_in(std::string_view start, const FormatSettings& settings) {
  if (!has_header(settings)) return "";
  // They end where the line of the first record starts.
  FormatSettings trial = settings;
  trial.on_bad_record = [](auto...) {};
  TextParser parser(trial);
  std::vector<size_t> starts;
  for (size_t at = 0, end = 0; (end = start.find('\n', at)) != std::string_view::npos;
       at = end + 1) {
    if (std::ssize(starts) >= settings.offset)
      parser.add(start.substr(at, end - at), std::ssize(starts), {});
    starts.push_back(at);
    if (const auto records = parser.take(); !records.empty()) {
      start = start.substr(0, starts[static_cast<size_t>(records[0].lines[0])]);
      break;
    }
  }
  if (std::ssize(starts) <= settings.offset) return "";
  return start.substr(0, start.rfind('\n') + 1)
      .substr(starts[static_cast<size_t>(settings.offset)]);
}

}  // namespace setsuna
