#include "json_shape.hpp"

#include <simdjson.h>

#include "json_object.hpp"
#include "setsuna/record/json_string.hpp"
#include "text_cursor.hpp"

namespace setsuna {
namespace {

constexpr size_t most_steps = 2 * max_columns;

/// What stands between the quotes, of which the first has been taken. Its escapes are not checked.
std::optional<JsonRun> take_string(TextCursor& rest) {
  const JsonRun run = scan_json_string(rest.rest());
  const std::string_view text = rest.take(run.size);
  const bool is_sound = rest.skip("\"") && (run.is_ascii || simdjson::validate_utf8(text));
  return is_sound ? std::optional(run) : std::nullopt;
}

std::optional<Field> take_token(TextCursor& rest) {
  return read_json_token(
      rest.take_while([](char c) { return c != ',' && c != '}' && c != ']' && c > ' '; }));
}

bool pass_scalar(TextCursor& rest) {
  return rest.skip("\"") ? take_string(rest).has_value() : take_token(rest).has_value();
}

bool add_scalar(std::string_view name, TextCursor& rest, Collector& records) {
  if (!rest.skip("\"")) {
    const auto token = take_token(rest);
    if (token) records.add(name, *token);
    return token.has_value();
  }
  const std::string_view start = rest.rest();
  const auto run = take_string(rest);
  if (!run) return false;
  std::string_view text = start.substr(0, run->size);
  if (run->has_escapes) {
    std::string& unescaped = records.scratch();
    if (!unescape_json(text, unescaped)) return false;
    text = unescaped;
  }
  records.add(name, {text});
  return true;
}

/// With no white space, and with its strings as we spell them. Returns false for a bad escape.
bool append_respelled(std::string& out, std::string_view json, std::string& scratch) {
  for (TextCursor rest(json); !rest.at_end();) {
    if (!rest.skip("\"")) {
      if (const char c = rest.take(1)[0]; c > ' ') out += c;
      continue;
    }
    const JsonRun run = scan_json_string(rest.rest());
    const std::string_view text = rest.take(run.size);
    rest.take(1);
    if (run.has_escapes && !unescape_json(text, scratch)) return false;
    append_json(out, run.has_escapes ? scratch : text);
  }
  return true;
}

bool add_nested(std::string_view name, std::string_view json, bool is_loose, Collector& records) {
  if (is_loose || !has_our_spelling(json)) {
    std::string& ours = records.scratch();
    if (!append_respelled(ours, json, records.scratch())) return false;
    json = ours;
  }
  records.add(name, {json, FieldType::nested});
  return true;
}

}  // namespace

void JsonShape::learn(std::string_view object) {
  std::vector<Step> steps;
  TextCursor rest(object);
  std::string_view lead_start = object;
  std::string name;
  bool is_loose = false;
  const auto add_step = [&](std::string_view lead, Next next) {
    steps.push_back({std::string(lead), next, next == Next::inner_scalar ? "" : name, is_loose});
    lead_start = rest.rest();
  };
  const auto skip_space = [&] {
    is_loose =
        !rest.take_while([](char c) { return is_blank(c) || c == '\r'; }).empty() || is_loose;
  };
  for (int depth = 0; !rest.at_end(); skip_space()) {
    const std::string_view lead = rest.taken_since(lead_start);
    if (const char c = rest.rest()[0]; c == '{' || c == '[') {
      if (++depth == 2) add_step(lead, Next::opening);
      is_loose = is_loose && depth > 2;
      rest.take(1);
    } else if (rest.skip("}") || rest.skip("]")) {
      if (--depth == 1) add_step(rest.taken_since(lead_start), Next::closing);
    } else if (!rest.skip(",") && !rest.skip(":")) {
      const std::string_view start = rest.rest();
      if (!pass_scalar(rest) || steps.size() > most_steps) return;
      if (!trim(rest.rest()).starts_with(':')) {
        add_step(lead, depth == 1 ? Next::scalar : Next::inner_scalar);
      } else if (depth == 1) {
        unescape_json(unquote(rest.taken_since(start)), name);
      }
    }
  }
  steps_ = std::move(steps);
  ending_ = lead_start;
}

[[gnu::flatten]] bool JsonShape::read(std::string_view object, Collector& records) const {
  TextCursor rest(object);
  std::string_view opened;
  for (const Step& step : steps_) {
    if (!rest.skip(step.lead)) return false;
    if (step.next == Next::scalar) [[likely]] {
      if (!add_scalar(step.name, rest, records)) return false;
    } else if (step.next == Next::inner_scalar) {
      if (!pass_scalar(rest)) return false;
    } else if (step.next == Next::opening) {
      opened = rest.rest();
    } else if (!add_nested(step.name, rest.taken_since(opened), step.is_loose, records)) {
      return false;
    }
  }
  return rest.rest() == ending_;
}

}  // namespace setsuna
