#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "setsuna/base/counters.hpp"
#include "setsuna/formats/format.hpp"

namespace setsuna {

/// The columns that the user named.
struct NamedColumns {
  /// Upper case. Empty if the first record decides.
  Columns names;
  /// The last one takes the rest of the line.
  bool last_takes_rest = false;
};

/// Reads the value of `-column`. Throws Error.
NamedColumns parse_columns(std::string_view text);

struct SplitSettings {
  NamedColumns columns;
  /// Empty for spaces and tabs.
  std::string separator;
  bool keep_empty_fields = false;
  /// A record ends at a pause, not at a line end.
  bool by_pause = false;
  bool skip_bad_records = false;
  int64_t offset = 0;
  bool keep_originals = false;
};

/// The plain format: fields between separators.
std::unique_ptr<Format> make_split_format(const SplitSettings& settings, InputCounters& counters);

}  // namespace setsuna
