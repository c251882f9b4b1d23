#pragma once

#include <absl/time/time.h>

#include <memory>
#include <string>

#include "setsuna/record/batch.hpp"

namespace setsuna::sql {

/// SQL expressions of one record's fields, for records that are in no stream. A field that a record
/// lacks is NULL. One thread only.
class Formulas {
 public:
  /// `zone` is that of `from_unixtime` and `unix_timestamp`.
  explicit Formulas(absl::TimeZone zone = absl::LocalTimeZone());
  Formulas(const Formulas&) = delete;
  Formulas& operator=(const Formulas&) = delete;
  ~Formulas();

  // These two come before the first batch, and throw Error.
  void add_condition(const std::string& text);
  /// Returns its number, from 0.
  size_t add_value(const std::string& text);

  [[nodiscard]] const Columns& named_columns() const;

  /// Turns to a batch, which must last while it is read.
  void start(const Batch& batch);
  // These two throw Error if an expression fails on that record.
  bool passes(uint32_t index);
  /// A text lasts until the next call for this number.
  Value value(size_t number, uint32_t index);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace setsuna::sql
