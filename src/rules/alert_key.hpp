#pragma once

#include <absl/container/inlined_vector.h>

#include <string>
#include <vector>

#include "setsuna/window/loose_rows.hpp"
#include "setsuna/window/window.hpp"

namespace setsuna {

/// The columns of `--per`, and the keys that their values make. Values are the same if their texts
/// are, and an empty one counts as missing. With no columns there is one key, which is empty.
class AlertKey {
 public:
  /// What the values came as. Those past its end are texts.
  using Types = absl::InlinedVector<FieldType, 1>;

  static std::string spell(const Types& types) {
    std::string text;
    for (const FieldType type : types) text += static_cast<char>(type);
    return text;
  }
  static Types read_types(std::string_view text) {
    Types types;
    for (const char type : text) types.push_back(static_cast<FieldType>(type));
    return types;
  }

  AlertKey(Columns names, const Window& stream)
      : names_(std::move(names)), stream_(stream), types_(names_.size()) {}

  [[nodiscard]] const Columns& names() const { return names_; }

  /// Finds the columns in the stream. Throws Error.
  void prepare();
  /// It lasts until the next call.
  const std::string& of(Row record);
  /// The same two, for records that are not the stream's and have these columns.
  void prepare_for(const Columns& columns);
  const std::string& of(const Record& record);
  /// Of the key that was made last.
  [[nodiscard]] const Types& types() const { return types_; }

  static void append(std::string& key, Field field);

  [[nodiscard]] static bool lacks_a_value(std::string_view key);
  /// Appends its values as a line of CSV.
  static void append_text(std::string& out, std::string_view key);
  /// A record that has just the key's columns.
  [[nodiscard]] LooseRows record_of(std::string_view key, const Types& types) const;

 private:
  template <typename Read>
  const std::string& make(const Read& read);

  Columns names_;
  const Window& stream_;
  std::vector<ColumnId> columns_;
  ColumnReader reader_;
  std::string key_;
  Types types_;
};

/// The keys that a file lists, one on a line. Throws Error.
std::vector<std::string> read_keys(const std::string& path, const Columns& names);

}  // namespace setsuna
