#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "setsuna/base/clock.hpp"
#include "setsuna/record/batch.hpp"

namespace setsuna {

/// The columns that the user named.
struct NamedColumns {
  /// Upper case. Empty if the input decides.
  Columns names;
  /// The last one takes the rest of the line.
  bool last_takes_rest = false;
};

/// Reads the value of `-column`. Throws Error.
NamedColumns parse_columns(std::string_view text);

/// Reads the value of `-sep`. Throws Error.
std::string parse_separator(std::string_view text);

/// How to run a stream on its data's clock.
struct ReplaySettings {
  /// The column that holds each record's time. With none, the time is that of arrival.
  std::optional<std::string> column;
  std::optional<std::string> format;
  /// For times that name none. With none here either, the machine's.
  std::optional<std::string> zone;
  std::optional<Duration> reorder;
};

using OnBadRecord =
    std::function<void(int64_t line, std::string_view text, std::string_view cause)>;

struct FormatSettings {
  /// With neither of these two, lines are split at a separator.
  std::optional<std::string> name;
  std::optional<std::string> regex;

  NamedColumns columns;
  /// Empty for the format's own.
  std::string separator;
  bool keep_empty_fields = false;
  /// Keep the report of vmstat or iostat that covers the time since boot.
  bool keep_first = false;

  /// A record ends at a pause, not at a line end.
  bool by_pause = false;
  /// Matches the first line of each record.
  std::optional<std::string> multiline;

  /// If it is not given, the format decides.
  std::optional<bool> skip_bad_records;
  /// If it is set, it is told of those that are skipped, and nothing is reported.
  OnBadRecord on_bad_record;
  int64_t offset = 0;
  bool keep_originals = false;
  ReplaySettings replay;
};

}  // namespace setsuna
