#include "setsuna/record/nested.hpp"

#include <absl/strings/match.h>

#include "setsuna/record/json_string.hpp"

namespace setsuna {
namespace {

/// Takes one value off JSON that we wrote ourselves: valid, and with no white space.
std::string_view take_value(std::string_view& json) {
  size_t end = 0;
  for (int depth = 0; end < json.size(); ++end) {
    const char c = json[end];
    if (depth == 0 && (c == ',' || c == ':' || c == '}' || c == ']')) break;
    if (c == '{' || c == '[') ++depth;
    if (c == '}' || c == ']') --depth;
    if (c == '"') end += 1 + scan_json_string(json.substr(end + 1)).size;
  }
  const std::string_view value = json.substr(0, end);
  json.remove_prefix(std::min(end + 1, json.size()));
  return value;
}

std::string_view follow(std::string_view key, std::string_view value, std::string_view path);

std::string_view search(std::string_view container, std::string_view path) {
  const bool is_object = container.starts_with('{');
  if (!is_object && !container.starts_with('[')) return {};
  std::string_view rest = container.substr(1);
  for (size_t index = 0; !rest.empty(); ++index) {
    const std::string position = is_object ? "" : std::to_string(index);
    const std::string_view quoted = is_object ? take_value(rest) : "";
    const std::string_view key =
        quoted.size() >= 2 ? quoted.substr(1, quoted.size() - 2) : position;
    if (const std::string_view found = follow(key, take_value(rest), path); !found.empty())
      return found;
  }
  return {};
}

/// A key may have dots of its own.
std::string_view follow(std::string_view key, std::string_view value, std::string_view path) {
  if (!absl::StartsWithIgnoreCase({path.data(), path.size()}, {key.data(), key.size()})) return {};
  if (path.size() == key.size()) return value;
  return path[key.size()] == '.' ? search(value, path.substr(key.size() + 1)) : std::string_view();
}

}  // namespace

Field Member::unescaped(std::string& scratch) const {
  if (json.empty()) return absent_field;
  if (has_escapes() && unescape_json(json.substr(1, json.size() - 2), scratch)) return {scratch};
  switch (json[0]) {
    case '"': return {json.substr(1, json.size() - 2)};
    case '{':
    case '[': return {json, FieldType::nested};
    case 't':
    case 'f': return {json, FieldType::boolean};
    case 'n': return null_field;
    default: return {json, FieldType::number};
  }
}

void for_each_scalar(std::string_view json, absl::FunctionRef<void(Member)> visit) {
  while (!json.empty()) {
    if (std::ranges::count(std::string_view("{}[],"), json[0]) > 0) {
      json.remove_prefix(1);
      continue;
    }
    const std::string_view start = json;
    const std::string_view value = take_value(json);
    if (!start.substr(value.size()).starts_with(':')) visit({value});
  }
}

Member find_nested(const Record& record, std::string_view path) {
  for (size_t place = 0; place < record.columns->size(); ++place) {
    const Field field = record.field(place);
    if (field.type != FieldType::nested) continue;
    if (const std::string_view found = follow((*record.columns)[place], field.text, path);
        !found.empty())
      return {found};
  }
  return {};
}

}  // namespace setsuna
