#pragma once

#include <string>
#include <string_view>

#include "lines.hpp"
#include "setsuna/formats/settings.hpp"
#include "setsuna/record/batch_builder.hpp"

namespace setsuna {

/// Cuts one line into fields.
class FieldSplitter {
 public:
  explicit FieldSplitter(const FormatSettings& settings);

  /// Adds the fields to the builder's open record. A blank line adds none; with a tab as the
  /// separator, a line of tabs is not blank.
  void split(const Line& line, BatchBuilder& builder) const;

 private:
  [[nodiscard]] size_t find_separator(std::string_view text) const;
  void split_by_masks(std::string_view line, BatchBuilder& builder) const;
  void split_by_search(std::string_view line, BatchBuilder& builder) const;

  std::string separator_;
  bool keep_empty_;
  /// The number, from 1, of the field that takes the rest of the line; or 0.
  size_t rest_field_;
};

}  // namespace setsuna
