#pragma once

#include <string>
#include <vector>

#include "setsuna/window/loose_rows.hpp"
#include "setsuna/window/window.hpp"

namespace setsuna {

/// The columns of `--per`, and the keys that their values make. Values are the same if their texts
/// are. With no columns there is one key, which is empty.
class AlertKey {
 public:
  AlertKey(Columns names, const Window& stream) : names_(std::move(names)), stream_(stream) {}

  [[nodiscard]] const Columns& names() const { return names_; }

  /// Finds the columns in the stream. Throws Error.
  void prepare();
  /// It lasts until the next call.
  const std::string& of(Row record);
  static void append(std::string& key, Field field);

  [[nodiscard]] static bool lacks_a_value(std::string_view key);
  /// Appends its values as a line of CSV.
  static void append_text(std::string& out, std::string_view key);
  /// A record that has just the key's columns.
  [[nodiscard]] LooseRows record_of(std::string_view key) const;

 private:
  Columns names_;
  const Window& stream_;
  std::vector<ColumnId> columns_;
  ColumnReader reader_;
  std::string key_;
};

/// The keys that a file lists, one on a line. Throws Error.
std::vector<std::string> read_keys(const std::string& path, const Columns& names);

}  // namespace setsuna
