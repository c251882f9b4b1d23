#include "setsuna/record/json_string.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <simdjson.h>

#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

/// The bytes that have a short escape, and the letter of each.
constexpr std::string_view short_escapes = "\"\\\n\t\r\b\f";
constexpr std::string_view escape_letters = "\"\\ntrbf";

/// U+0080 to U+009F, which JSON allows as they are, but a terminal may obey.
bool has_high_control(std::string_view text) {
  for (size_t at = 0; (at = text.find('\xC2', at)) != std::string_view::npos;) {
    if (++at < text.size() && (text[at] & 0xE0) == 0x80) return true;
  }
  return false;
}

void append_escape(std::string& out, char c) {
  out += '\\';
  const size_t place = find_any(short_escapes, {&c, 1});
  place < escape_letters.size() ? out += escape_letters[place]
                                : out += fmt::format("u{:04x}", static_cast<int>(c));
}

/// Appends what stands between the quotes of a JSON string.
void append_escaped(std::string& out, std::string_view text) {
  const size_t start = out.size();
  bool is_ascii = true;
  for (std::string_view rest = text;;) {
    const JsonRun run = scan_unescaped(rest);
    is_ascii = is_ascii && run.is_ascii;
    out += rest.substr(0, run.size);
    if (run.size == rest.size()) break;
    append_escape(out, rest[run.size]);
    rest.remove_prefix(run.size + 1);
  }
  if (is_ascii) return;
  // Escaping all that is not ASCII is the library's only way to escape these.
  const bool obeyed = has_high_control(text);
  if (!obeyed && simdjson::validate_utf8(text)) return;
  const std::string json =
      nlohmann::json(text).dump(-1, ' ', obeyed, nlohmann::json::error_handler_t::replace);
  out.erase(start).append(json, 1, json.size() - 2);
}

}  // namespace

bool unescape_json(std::string_view between_quotes, std::string& text) {
  static const simdjson::ondemand::parser parser = [] {
    simdjson::ondemand::parser made;
    if (made.allocate(1) != simdjson::SUCCESS) throw std::bad_alloc();
    return made;
  }();
  // The library writes past the end of the text, and reads past that of the string. So the string
  // is copied, to behind the room for the text.
  const size_t room = between_quotes.size() + simdjson::SIMDJSON_PADDING;
  text.assign(2 * room, '"');
  between_quotes.copy(&text[room], between_quotes.size());
  auto* end = reinterpret_cast<uint8_t*>(text.data());
  std::string_view result;
  if (parser.unescape(end + room, end).get(result) != simdjson::SUCCESS) return false;
  text.erase(result.size());
  return true;
}

bool is_plain_ascii(std::string_view text) {
  uint64_t found = 0;
  const auto look_at = [&](uint64_t word) { found |= word | find_escaped(word); };
  uint64_t word = 0;
  for (size_t at = 0; text.size() >= sizeof word && at < text.size(); at += sizeof word) {
    std::memcpy(&word, &text[std::min(at, text.size() - sizeof word)], sizeof word);
    look_at(word);
  }
  for (size_t at = 0; text.size() < sizeof word && at < text.size(); ++at)
    look_at(lowest_bits * static_cast<uint8_t>(text[at]));
  return (found & highest_bits) == 0;
}

void append_json(std::string& out, std::string_view text) {
  out += '"';
  is_plain_ascii(text) ? void(out += text) : append_escaped(out, text);
  out += '"';
}

bool has_our_spelling(std::string_view json) {
  for (size_t at = 0; (at = json.find('\\', at)) != std::string_view::npos; at += 2) {
    if (!has_any(escape_letters, json.substr(at + 1, 1))) return false;
  }
  return !has_high_control(json);
}

}  // namespace setsuna
