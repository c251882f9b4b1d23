#pragma once

#include <span>
#include <string>
#include <unordered_map>

#include "setsuna/record/batch_builder.hpp"

namespace setsuna {

/// Makes a batch out of another's records, which keep their tag and their times.
class BatchEditor {
 public:
  /// Add a record's fields here, and then end it.
  BatchBuilder& builder() { return builder_; }
  void end_record(const Batch& source, uint32_t index) {
    builder_.end_record(source.view().time(index));
    if (!source.event_times.empty()) event_times_.push_back(source.event_times[index]);
    if (!source.originals.empty()) originals_.push_back(source.originals[index]);
  }
  /// It has a record.
  Batch finish(const Batch& source, std::shared_ptr<const Columns> columns);

  /// One or more of a batch's records, as they are.
  Batch select(const Batch& source, std::span<const uint32_t> indexes);

 private:
  BatchBuilder builder_;
  std::vector<EventTime> event_times_;
  std::vector<std::string> originals_;
};

/// The place of a name, or else of that in another letter case, or the end.
size_t place_of(const Columns& columns, std::string_view name);

/// Remembers what was worked out for some columns, as batches mostly share theirs.
template <typename Plan>
class ByColumns {
 public:
  /// It lasts until the next call.
  template <typename Make>
  Plan& get(const std::shared_ptr<const Columns>& columns, const Make& make) {
    if (const auto known = plans_.find(columns); known != plans_.end()) return known->second;
    if (plans_.size() == most_plans) plans_.clear();
    return plans_.emplace(columns, make(*columns)).first->second;
  }
  void clear() { plans_.clear(); }

 private:
  static constexpr size_t most_plans = 256;

  std::unordered_map<std::shared_ptr<const Columns>, Plan> plans_;
};

/// Gives each record a field of one name, in place of any that it has.
class FieldWriter {
 public:
  explicit FieldWriter(std::string name) : name_(std::move(name)) {}

  /// `field_for(index)` gives a Field that lasts until its next call.
  template <typename FieldFor>
  Batch write(const Batch& source, const FieldFor& field_for) {
    const auto& [columns, place] = plan_for(source);
    const BatchView records = source.view();
    for (uint32_t index = 0; index < records.size(); ++index) {
      for (size_t column = 0; column < columns->size(); ++column)
        editor_.builder().add(column == place ? field_for(index) : records.field(index, column));
      editor_.end_record(source, index);
    }
    return editor_.finish(source, columns);
  }

 private:
  using Plan = std::pair<std::shared_ptr<const Columns>, size_t>;

  const Plan& plan_for(const Batch& source);

  std::string name_;
  ByColumns<Plan> plans_;
  BatchEditor editor_;
};

/// Gives each record the field `error`, or `error_2` if it has one of its own.
template <typename FieldFor>
Batch with_errors(const Batch& source, const FieldFor& field_for) {
  const bool has_own = place_of(*source.columns, "error") < source.columns->size();
  return FieldWriter(has_own ? "error_2" : "error").write(source, field_for);
}

}  // namespace setsuna
