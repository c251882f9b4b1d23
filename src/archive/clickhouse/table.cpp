#include "table.hpp"

namespace setsuna::archive {
namespace {

constexpr std::string_view rank_columns = "log_time, store_ms, serial";

/// What `spell(const ColumnKind&)` gives for each, with a comma after it.
template <typename Spell>
std::string each_column(const Spell& spell) {
  std::string text;
  for (const ColumnKind& kind : columns) text += fmt::format("{}, ", spell(kind));
  return text;
}

/// A key cannot be Nullable.
std::string_view type_of(Column column) {
  if (column == app) return "String";
  return column == level ? "Nullable(Int32)" : "Nullable(String)";
}

}  // namespace

std::string partition_of_row() {
  return fmt::format("intDiv(store_ms, {})", partition_milliseconds);
}

std::string table_definition() {
  return fmt::format(
      "({}log_time Int64, store_time DateTime, store_ms Int64, serial UInt64) "
      "ENGINE = MergeTree PARTITION BY {} ORDER BY (app_id, {})",
      each_column([](const ColumnKind& kind) {
        return fmt::format("{} {}", kind.name, type_of(kind.column));
      }),
      partition_of_row(), rank_columns);
}

std::string written_columns() {
  return fmt::format("{}{}, store_time",
                     each_column([](const ColumnKind& kind) { return kind.name; }), rank_columns);
}

std::string read_columns(size_t longest_text) {
  return each_column([&](const ColumnKind& kind) {
           return fmt::format("toNullable(substring(toString({}), 1, {}))", kind.name,
                              kind.column == field_text ? 1 : longest_text + 1);
         })
      .append(rank_columns);
}

void append_row(std::string& out, const Entry& entry) {
  for (const ColumnKind& kind : columns) {
    const Text& text = entry.texts[kind.column];
    if (kind.column != app && !append_presence(out, text || kind.column == id)) continue;
    if (kind.column == level) {
      append_integer<int32_t>(out, std::stoi(std::string(*text)));
    } else {
      kind.column == id ? append_string(out, entry.id()) : append_string(out, *text);
    }
  }
  append_integer(out, entry.rank.time);
  append_integer(out, entry.rank.stored);
  append_integer(out, entry.rank.serial);
  append_integer(out, static_cast<uint32_t>(entry.rank.stored / 1000));
}

Entry read_row(RowReader& reader) {
  Entry entry{};
  for (Text& text : entry.texts) text = reader.nullable_string();
  entry.rank = {reader.integer<int64_t>(), reader.integer<int64_t>(), reader.integer<uint64_t>()};
  return entry;
}

std::string condition_of(const Search& search) {
  std::string text = fmt::format("log_time >= {} AND log_time < {} AND store_ms > {}", search.start,
                                 search.end, search.stored_after);
  for (const auto& [column, value] : search.equal) {
    text += fmt::format(" AND {} = {}", column == level ? "toString(level)" : columns[column].name,
                        ClickHouseClient::literal(value));
  }
  if (search.keyword.empty()) return text;
  text += " AND (0";
  for (const ColumnKind& kind : columns) {
    if (kind.has_keywords)
      text += fmt::format(" OR position(ifNull({}, ''), {}) > 0", kind.name,
                          ClickHouseClient::literal(search.keyword));
  }
  return text += ')';
}

}  // namespace setsuna::archive
