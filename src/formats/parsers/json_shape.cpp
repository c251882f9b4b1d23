#include "json_shape.hpp"

#include <simdjson.h>

#include "json_object.hpp"
#include "text_cursor.hpp"

namespace setsuna {
namespace {

std::optional<Field> take_string(TextCursor& rest) {
  unsigned bits = 0;
  const std::string_view text = rest.take_while([&](unsigned char c) {
    bits |= c;
    return c != '"' && c != '\\' && c >= ' ';
  });
  const bool is_sound = rest.skip("\"") && (bits < 0x80 || simdjson::validate_utf8(text));
  return is_sound ? std::optional(Field{text}) : std::nullopt;
}

std::optional<Field> take_scalar(TextCursor& rest) {
  if (rest.skip("\"")) return take_string(rest);
  return read_json_token(rest.take_while([](char c) { return c != ',' && c != '}' && c > ' '; }));
}

}  // namespace

void JsonShape::learn(std::string_view object) {
  std::vector<Member> members;
  for (TextCursor rest(object);;) {
    const std::string_view start = rest.rest();
    rest.take_while([](char c) { return c != '"'; });
    if (!rest.skip("\"")) {
      members_ = std::move(members);
      ending_ = start;
      return;
    }
    const auto name = take_string(rest);
    rest.take_while([](char c) { return c == ':' || is_blank(c); });
    const std::string_view lead = rest.taken_since(start);
    if (!name || !take_scalar(rest)) return;
    members.push_back({std::string(lead), std::string(name->text)});
  }
}

bool JsonShape::read(std::string_view object, Collector& records) const {
  TextCursor rest(object);
  for (const Member& member : members_) {
    const auto field = rest.skip(member.lead) ? take_scalar(rest) : std::nullopt;
    if (!field) return false;
    records.add(member.name, *field);
  }
  return rest.rest() == ending_;
}

}  // namespace setsuna
