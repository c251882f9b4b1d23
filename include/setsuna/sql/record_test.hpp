#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "setsuna/record/batch.hpp"

namespace setsuna::sql {

/// An SQL condition on one record's fields, for records that are in no stream. A field that a
/// record lacks is NULL. One thread only.
class RecordTest {
 public:
  /// Throws Error.
  explicit RecordTest(const std::string& condition);
  RecordTest(const RecordTest&) = delete;
  RecordTest& operator=(const RecordTest&) = delete;
  ~RecordTest();

  [[nodiscard]] const Columns& named_columns() const;

  /// Turns to a batch, which must last while it is tested.
  void start(const Batch& batch);
  /// Throws Error if the condition fails on that record.
  bool passes(uint32_t index);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace setsuna::sql
