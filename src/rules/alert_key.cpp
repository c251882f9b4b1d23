#include "alert_key.hpp"

#include "setsuna/base/names.hpp"
#include "setsuna/record/batch_builder.hpp"
#include "setsuna/record/csv.hpp"
#include "setsuna/record/key.hpp"

namespace setsuna {

void AlertKey::prepare() {
  columns_.clear();
  for (const std::string& name : names_) columns_.push_back(stream_.column(name));
}

void AlertKey::prepare_for(const Columns& columns) {
  columns_.clear();
  for (const std::string& name : names_) {
    const auto is_it = [&](const std::string& column) { return same_name(column, name); };
    columns_.push_back(
        static_cast<ColumnId>(std::ranges::find_if(columns, is_it) - columns.begin()));
  }
}

template <typename Read>
const std::string& AlertKey::make(const Read& read) {
  key_.clear();
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Field field = read(columns_[i]);
    append(key_, field);
    types_[i] = field.type;
  }
  return key_;
}

const std::string& AlertKey::of(Row record) {
  return make([&](ColumnId column) { return reader_.read_field(record, column); });
}

const std::string& AlertKey::of(const Record& record) {
  return make([&](size_t column) {
    return column < record.columns->size() ? record.field(column) : null_field;
  });
}

void AlertKey::append(std::string& key, Field field) {
  append_key(key, field.is_null() || field.text.empty() ? Value() : Value(field.text));
}

bool AlertKey::lacks_a_value(std::string_view key) {
  while (!key.empty()) {
    if (take_value(key).is_null()) return true;
  }
  return false;
}

void AlertKey::append_text(std::string& out, std::string_view key) {
  if (key.empty()) return;
  const Value first = take_value(key);
  // A value by itself is left as it is, for a script to use.
  if (key.empty()) {
    out += to_text(first);
    return;
  }
  append_csv(out, to_text(first));
  while (!key.empty()) append_csv(out += ',', to_text(take_value(key)));
}

LooseRows AlertKey::record_of(std::string_view key, const Types& types) const {
  const Schema& schema = stream_.schema();
  BatchBuilder builder;
  auto names = std::make_shared<Columns>();
  for (const std::string& name : names_) {
    const ColumnId column = schema.find(name).value_or(row_id_column);
    names->push_back(column >= 0 ? schema.columns()[static_cast<size_t>(column)] : name);
    const Value value = take_value(key);
    const FieldType type =
        names->size() <= types.size() ? types[names->size() - 1] : FieldType::text;
    builder.add(value.is_null() ? null_field : Field{value.text(), type});
  }
  builder.end_record(stream_.now());
  return {schema, builder.finish(std::move(names))};
}

}  // namespace setsuna
