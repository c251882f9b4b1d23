#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "setsuna/record/batch_builder.hpp"

namespace setsuna {

/// Makes batches of records that bring their own names. Neighbours with the same names share one.
class ObjectCollector {
 public:
  /// It passes over the first `skip` records.
  explicit ObjectCollector(Instant time, size_t skip = 0) : time_(time), skip_(skip) {}

  /// Both must last until the record ends. Throws Error past the limit of columns.
  void add(std::string_view name, Field field);
  /// An empty text that lasts until then.
  std::string& scratch() { return scratch_.emplace_back(); }
  /// A record with no fields is none.
  void end_record();

  /// How many records have ended, skipped ones too.
  [[nodiscard]] size_t count() const { return count_; }
  std::vector<Batch> finish();

 private:
  void end_batch();

  Instant time_;
  size_t skip_;
  size_t count_ = 0;

  std::vector<std::string_view> names_;
  std::vector<Field> fields_;
  std::deque<std::string> scratch_;

  BatchBuilder builder_;
  std::shared_ptr<const Columns> columns_;
  std::map<Columns, std::shared_ptr<const Columns>> known_columns_;
  std::vector<Batch> batches_;
};

// Each reads a whole body: objects, or arrays of them, one after another. Each throws Error, naming
// the record.

void read_json_objects(std::string& body, ObjectCollector& records);
void read_msgpack_objects(std::string_view body, ObjectCollector& records);

}  // namespace setsuna
