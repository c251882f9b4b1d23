#include "lookup_table.hpp"

#include <nlohmann/json.hpp>

#include "setsuna/base/text.hpp"
#include "setsuna/record/batch_editor.hpp"

namespace setsuna {

Criterion Criterion::parse(std::string_view json) {
  const auto object = nlohmann::json::parse(json, nullptr, false);
  const auto is_scalar = [](const nlohmann::json& value) { return value.is_primitive(); };
  const auto is_name = [](const nlohmann::json& value) { return value.is_string(); };
  if (!object.is_object() || object.size() != 2 || !object.contains("key") ||
      !object.contains("values") || !object["key"].is_object() ||
      !std::ranges::all_of(object["key"], is_scalar) || !object["values"].is_array() ||
      !std::ranges::all_of(object["values"], is_name))
    throw Error(R"(expected {{"key":{{"COLUMN":"value",…}},"values":["COLUMN",…]}})");
  Criterion criterion{.values = object["values"].get<Columns>()};
  for (const auto& item : object["key"].items()) {
    const nlohmann::json& value = item.value();
    criterion.key.emplace_back(item.key(),
                               value.is_string() ? value.get<std::string>() : value.dump());
  }
  return criterion;
}

void LookupTable::add(BatchView rows, const std::vector<Criterion>& criteria) {
  std::vector<std::vector<size_t>> places(criteria.size());
  for (size_t i = 0; i < criteria.size(); ++i) {
    for (const auto& [name, value] : criteria[i].key) places[i].push_back(place_of(columns_, name));
  }
  const auto cell = [&](uint32_t row, size_t column) { return trim(rows.field(row, column).text); };
  const auto fits = [&](size_t i, uint32_t row) {
    return std::ranges::equal(places[i], criteria[i].key, [&](size_t place, const auto& test) {
      return place < columns_.size() && cell(row, place) == test.second;
    });
  };
  std::vector<uint32_t> words(columns_.size() + 2);
  for (uint32_t row = 0; row < rows.size(); ++row) {
    for (words[0] = 0; words[0] < criteria.size() && !fits(words[0], row);) ++words[0];
    words[1] = static_cast<uint32_t>(words.size() * sizeof(uint32_t));
    for (size_t column = 0; column < columns_.size(); ++column)
      words[column + 2] = words[column + 1] + static_cast<uint32_t>(cell(row, column).size());
    starts_.push_back(bytes_.size());
    bytes_.append(reinterpret_cast<const char*>(words.data()), words[1]);
    for (size_t column = 0; column < columns_.size(); ++column) bytes_ += cell(row, column);
  }
}

LookupTable::Index::Index(const LookupTable& table, KeyColumns columns)
    : columns_(std::move(columns)) {
  rows_.reserve(table.starts_.size());
  KeyTexts key(columns_.size());
  for (const size_t start : table.starts_) {
    const Row row(table.bytes_.data() + start);
    std::ranges::transform(columns_, key.begin(),
                           [&](uint32_t column) { return row.cell(column); });
    for (size_t hash = hash_of(key); !has_key(rows_.try_emplace(hash, row).first->second, key);)
      ++hash;
  }
}

size_t LookupTable::Index::hash_of(const KeyTexts& key) {
  size_t hash = 0;
  for (const std::string_view text : key)
    hash = absl::HashOf(hash, absl::string_view(text.data(), text.size()));
  return hash;
}

LookupTable::Row LookupTable::Index::confirm(Row guessed, size_t hash, const KeyTexts& key) const {
  while (guessed && !has_key(guessed, key)) guessed = guess(++hash);
  return guessed;
}

bool LookupTable::Index::has_key(Row row, const KeyTexts& key) const {
  return std::ranges::equal(columns_, key, {}, [&](uint32_t column) { return row.cell(column); });
}

}  // namespace setsuna
