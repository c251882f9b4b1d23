#include "setsuna/formats/text_parser.hpp"

#include "kinds.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {

struct TextParser::Parts {
  explicit Parts(const FormatSettings& settings)
      : parser(make_parser(settings)),
        bad(true, unused, settings.on_bad_record),
        records(bad, Records::Origins::numbers) {}

  std::unique_ptr<Parser> parser;
  InputCounters unused;
  BadRecords bad;
  Records records;
};

TextParser::TextParser(const FormatSettings& settings)
    : parts_(std::make_unique<Parts>(settings)) {}

TextParser::~TextParser() = default;

void TextParser::add(std::string_view text, int64_t number, Instant now) {
  while (text.ends_with('\n') || text.ends_with('\r')) text.remove_suffix(1);
  const Line line{text, number};
  parts_->records.set_time(now);
  try {
    parts_->parser->parse_whole(line, parts_->records);
  } catch (const Error& error) {
    parts_->records.reject(line, error.what());
  }
}

std::vector<Batch> TextParser::take() {
  BatchList list;
  parts_->records.hand_over(list);
  return std::move(list.batches);
}

void refuse_header(const FormatSettings& settings) {
  const std::string name = lower_ascii(settings.name.value_or(""));
  if (is_one_of(name, {"csv", "tsv"}) && settings.columns.names.empty())
    throw Error("there is no header here, so format {} needs the key column", name);
}

}  // namespace setsuna
