#pragma once

#include "setsuna/archive/entry.hpp"
#include "setsuna/record/batch_editor.hpp"

namespace setsuna::archive {

/// Sees a record of any input as an entry. A field that fills no column, or that its column cannot
/// hold as it is, goes into `fields`.
class EntryReader {
 public:
  /// It lasts until the next call, and no longer than the batch.
  const Entry& read(const Batch& batch, const Record& record, uint64_t serial);

 private:
  /// A field that may fill a column. Of those for one column, the first that can does.
  struct Offer {
    size_t place;
    Column column;
  };

  struct Plan {
    std::vector<Offer> offers;
    // These are past the last field if there is none.
    size_t log_time;
    size_t severity;
  };

  static Plan plan_for(const Columns& names);
  bool fill(Column column, Field field);
  void keep_the_rest(const Record& record);

  ByColumns<Plan> plans_;
  Entry entry_{};
  /// The fields of the record that are still to be placed.
  std::vector<Field> left_;
  std::string level_;
  std::string fields_;
  std::string field_text_;
};

}  // namespace setsuna::archive
