#include "setsuna/archive/entry.hpp"

#include "setsuna/record/json.hpp"

namespace setsuna::archive {

std::string Entry::id() const {
  const Text& own = texts[Column::id];
  return own ? std::string(*own) : fmt::format("{:016x}{:016x}", rank.stored, rank.serial);
}

std::string Entry::json(size_t longest) const {
  std::string out = "{";
  const auto append_text = [&](std::string_view key, std::string_view text) {
    append_json_key(out, key);
    text.size() > longest
        ? append_json(out, fmt::format("{}… (cut short)", text.substr(0, longest)))
        : append_json(out, text);
  };
  append_text("id", id());
  for (size_t column = idc; column < fields; ++column) {
    if (texts[column] && column != level) {
      append_text(columns[column].key, *texts[column]);
    } else {
      append_json_key(out, columns[column].key);
      out += texts[column].value_or("null");
    }
  }
  out += fmt::format(R"(,"logTime":{})", rank.time);
  if (texts[fields] && texts[fields]->size() > longest) {
    out += R"(,"fields":{)";
    append_text("as JSON", *texts[fields]);
    out += '}';
  } else if (texts[fields]) {
    out.append(R"(,"fields":)").append(*texts[fields]);
  }
  return out += '}';
}

}  // namespace setsuna::archive
