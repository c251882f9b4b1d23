#include "pairs.hpp"

namespace setsuna {
namespace {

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

}  // namespace

std::unique_ptr<Parser> make_logfmt_parser(const FormatSettings& settings) {
  return make_pairs_parser(read_logfmt, settings);
}

}  // namespace setsuna
