#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace setsuna::archive {

/// The texts of an entry. Their numbers are stored, so a new one goes last.
enum Column : uint8_t {
  id,
  idc,
  host,
  env,
  app,
  trace,
  module,
  category,
  sub_category,
  filter1,
  filter2,
  file,
  position,
  /// The digits of a 32-bit integer, with no zero or plus in front.
  level,
  tag,
  title,
  content,
  remarks,
  /// A JSON object of the record's fields that have no column.
  fields,
  /// Their values, in which a keyword stands as it was typed.
  field_text
};

struct ColumnKind {
  Column column;
  /// In AlisaLog's JSON, and in its table.
  std::string_view key;
  std::string_view name;
  /// A search can ask for it to equal a text, and looks for its keyword there.
  bool is_filter = false;
  bool has_keywords = false;
};

constexpr std::array columns{ColumnKind{id, "id", "id"},
                             ColumnKind{idc, "idc", "idc", true},
                             ColumnKind{host, "host", "host", true},
                             ColumnKind{env, "env", "env", true},
                             ColumnKind{app, "appId", "app_id", true},
                             ColumnKind{trace, "traceId", "trace_id", true},
                             ColumnKind{module, "module", "module", true},
                             ColumnKind{category, "category", "category", true},
                             ColumnKind{sub_category, "subCategory", "sub_category", true},
                             ColumnKind{filter1, "filter1", "filter1", true, true},
                             ColumnKind{filter2, "filter2", "filter2", true, true},
                             ColumnKind{file, "file", "file"},
                             ColumnKind{position, "position", "position"},
                             ColumnKind{level, "level", "level", true},
                             ColumnKind{tag, "tag", "tag", true},
                             ColumnKind{title, "title", "title", false, true},
                             ColumnKind{content, "content", "content", false, true},
                             ColumnKind{remarks, "remarks", "remarks", false, true},
                             ColumnKind{fields, "fields", "fields"},
                             ColumnKind{field_text, "", "field_text", false, true}};

/// An entry's place in the order of all entries, which never changes. Times are epoch milliseconds.
struct Rank {
  auto operator<=>(const Rank&) const = default;

  int64_t time;
  /// When its record arrived.
  int64_t stored;
  /// With `stored`, it tells the entry from any other.
  uint64_t serial;
};

using Text = std::optional<std::string_view>;

/// One log, as an archive keeps it. It does not own its texts, and always has an app.
struct Entry {
  /// Its sender's, or else 32 hexadecimal digits.
  [[nodiscard]] std::string id() const;
  /// A row of AlisaLog's `/log/list`, with `fields` at its end if it has any. A text that is
  /// longer than `longest` is cut short.
  [[nodiscard]] std::string json(size_t longest) const;

  Rank rank;
  std::array<Text, columns.size()> texts;
};

}  // namespace setsuna::archive
