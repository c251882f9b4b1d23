#include "json_shape.hpp"

#include <simdjson.h>

#include <bit>

#include "json_object.hpp"
#include "setsuna/record/json.hpp"
#include "text_cursor.hpp"

namespace setsuna {
namespace {

std::optional<Field> take_string(TextCursor& rest) {
  const std::string_view start = rest.rest();
  uint64_t bits = 0;
  size_t size = 0;
  for (uint64_t found = 0; found == 0;) {
    // Past the end are zeros, which count as found.
    uint64_t word = 0;
    start.size() - size >= sizeof word
        ? void(std::memcpy(&word, &start[size], sizeof word))
        : copy_text(reinterpret_cast<char*>(&word), start.substr(size));
    found = find_escaped(word);
    bits |= word & (found ^ (found - 1));
    size += static_cast<size_t>(std::countr_zero(found)) / 8;
  }
  const std::string_view text = rest.take(size);
  const bool is_sound =
      rest.skip("\"") && ((bits & highest_bits) == 0 || simdjson::validate_utf8(text));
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
