// logfmt and LTSV: lines of keys and values.

#include "parser.hpp"
#include "text_cursor.hpp"

namespace setsuna {
namespace {

/// Adds a line's pairs. Returns what is wrong with it, if anything is.
using ReadPairs = std::string_view (*)(TextCursor line, Records& records);

std::string_view unescape(std::string_view text, Records& records) {
  if (text.find('\\') == std::string_view::npos) return text;
  constexpr std::string_view escapes = "\"\\nrt";
  constexpr std::string_view meanings = "\"\\\n\r\t";
  std::string& plain = records.scratch();
  for (size_t i = 0; i < text.size(); ++i) {
    const size_t escape =
        text[i] == '\\' && i + 1 < text.size() ? escapes.find(text[i + 1]) : std::string_view::npos;
    plain += escape == std::string_view::npos ? text[i] : meanings[escape];
    if (escape != std::string_view::npos) ++i;
  }
  return plain;
}

std::string_view read_logfmt(TextCursor line, Records& records) {
  bool has_pair = false;
  for (line.skip_blanks(); !line.at_end(); line.skip_blanks()) {
    const std::string_view key = line.take_while([](char c) { return c != '=' && !is_blank(c); });
    if (key.empty()) return "a value has no key";
    if (!line.skip("=")) {
      records.add(key, {"true", FieldType::boolean});
      continue;
    }
    has_pair = true;
    if (!line.rest().starts_with('"')) {
      records.add(key, {line.word()});
    } else if (const auto value = line.quoted()) {
      records.add(key, {unescape(*value, records)});
    } else {
      return "a quote is never closed";
    }
  }
  return has_pair ? "" : "it has no key=value";
}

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

std::unique_ptr<Parser> make_logfmt_parser(const FormatSettings& settings) {
  return std::make_unique<PairsParser>(read_logfmt, settings);
}

std::unique_ptr<Parser> make_ltsv_parser(const FormatSettings& settings) {
  return std::make_unique<PairsParser>(read_ltsv, settings);
}

}  // namespace setsuna
