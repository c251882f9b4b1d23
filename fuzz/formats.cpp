// Text in each format. Its records must not depend on how the bytes are cut.

#include "fuzz.hpp"
#include "setsuna/formats/format.hpp"

namespace setsuna {
namespace {

const std::vector<FormatSettings> all_settings{
    {.name = "table"},
    {.name = "top"},
    {.name = "csv"},
    {.name = "tsv"},
    {.name = "json"},
    {.name = "logfmt"},
    {.name = "ltsv"},
    {.name = "syslog"},
    {.name = "access"},
    {.name = "none", .multiline = "^\\d"},
    {.regex = R"((?P<time>\S+) (?P<a>\d+)?(?P<b>.*))"},
    {},
    {.columns = {{"TIME", "B"}, true}, .separator = "::", .keep_empty_fields = true}};

std::vector<std::string> read(const FormatSettings& settings, std::string_view bytes,
                              size_t piece) {
  InputCounters counters;
  CheckingSink sink;
  const auto format = make_format(settings, counters);
  try {
    for (size_t at = 0; at < bytes.size(); at += piece)
      format->read(bytes.substr(at, piece), start_time, sink);
    format->end(Format::Ending::complete, start_time, sink);
  } catch (const Error& error) {
    // Its place. The rest may name the columns of the batch.
    sink.records.emplace_back(error.what(), std::strcspn(error.what(), ":"));
  }
  return sink.records;
}

/// A line of JSON is read by comparing it with an earlier one, if it can be.
void check_json_lines(std::string_view bytes) {
  const size_t second = bytes.find("}\n{") + 2;
  if (second < 2 || !nlohmann::json::accept(bytes.substr(0, second))) return;
  const auto records_of = [](std::string_view text) {
    return read({.name = "json"}, text, text.size());
  };
  std::vector<std::string> apart = records_of(bytes.substr(0, second));
  if (apart.size() != 1) return;
  std::ranges::copy(records_of(bytes.substr(second)), std::back_inserter(apart));
  require(records_of(bytes) == apart, "a line depends on the one before");
}

}  // namespace

void fuzz(std::string_view bytes) {
  FormatSettings settings = all_settings[take_choice(bytes, all_settings.size())];
  const size_t piece = 1 + take_choice(bytes, 256);
  settings.skip_bad_records = piece % 2 == 0;
  if (piece % 3 == 0) settings.replay = {.column = "time", .zone = "Europe/Berlin"};
  require(read(settings, bytes, piece) == read(settings, bytes, bytes.size()),
          "the records depend on the cuts");
  if (settings.name == "json") check_json_lines(bytes);
}

}  // namespace setsuna
