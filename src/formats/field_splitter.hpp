#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "setsuna/formats/split.hpp"
#include "setsuna/record/batch_builder.hpp"

namespace setsuna {

/// Cuts one line into fields.
class FieldSplitter {
 public:
  explicit FieldSplitter(const SplitSettings& settings);

  /// Adds the fields to the builder's open record. A blank line adds none.
  void split(std::string_view line, BatchBuilder& builder) const;

 private:
  [[nodiscard]] bool is_blank(std::string_view line) const;
  [[nodiscard]] size_t find_separator(std::string_view text) const;
  void split_at_bytes(std::string_view line, BatchBuilder& builder) const;
  void split_by_search(std::string_view line, BatchBuilder& builder) const;

  std::string separator_;
  /// 1 for each byte that separates by itself.
  std::array<uint8_t, 256> separates_{};
  bool keep_empty_;
  /// The number, from 1, of the field that takes the rest of the line; or 0.
  size_t rest_field_;
};

}  // namespace setsuna
