#include "setsuna/archive/entry.hpp"

#include "setsuna/record/json.hpp"

namespace setsuna::archive {

std::string Entry::id() const {
  const Text& own = texts[Column::id];
  return own ? std::string(*own) : fmt::format("{:016x}{:016x}", rank.stored, rank.serial);
}

std::string Entry::json() const {
  std::string out = R"({"id":)";
  append_json(out, id());
  for (size_t column = idc; column < fields; ++column) {
    append_json_key(out, columns[column].key);
    const FieldType type = column == level ? FieldType::number : FieldType::text;
    append_json(out, texts[column] ? Field{*texts[column], type} : null_field);
  }
  out += fmt::format(R"(,"logTime":{})", rank.time);
  if (texts[fields]) out.append(R"(,"fields":)").append(*texts[fields]);
  return out += '}';
}

}  // namespace setsuna::archive
