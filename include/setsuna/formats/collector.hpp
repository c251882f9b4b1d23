#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "setsuna/record/batch_builder.hpp"

namespace setsuna {

/// Makes batches of records whose columns may change from one to the next.
class Collector {
 public:
  /// A record with more columns is refused.
  explicit Collector(size_t most_columns) : most_columns_(most_columns) {}

  /// Of the records that end from now on.
  void set_time(Instant time) { time_ = time; }

  // A record of known columns: add one field for each to the builder, then `end_row`.

  BatchBuilder& start_row(const std::shared_ptr<const Columns>& columns) {
    if (columns != columns_ || builder_.is_full()) start_batch(columns);
    return builder_;
  }
  void end_row() { builder_.end_record(time_); }
  /// Either all of its records have an event time, or none has.
  void end_row(EventTime time) {
    end_row();
    event_times_.push_back(time);
  }
  /// Of the last record, or null.
  [[nodiscard]] const std::shared_ptr<const Columns>& columns() const { return columns_; }

  // A record that brings its names: `add` each, then `end_object`.

  /// Both must last until the record ends. Throws Error past the limit of columns.
  void add(std::string_view name, Field field) {
    if (names_.size() == most_columns_)
      throw Error("it has more columns than the limit of {}", most_columns_);
    names_.push_back(name);
    fields_.push_back(field);
  }
  /// Takes out all that have this name, and gives the last.
  std::optional<Field> take_member(std::string_view name);
  /// An empty text that lasts until then.
  std::string& scratch() {
    if (scratch_used_ == scratch_.size()) scratch_.emplace_back();
    return scratch_[scratch_used_++].erase();
  }
  [[nodiscard]] bool has_members() const { return !names_.empty(); }
  /// Returns false, and adds nothing, for a record with no fields.
  bool end_object();
  bool end_object(EventTime time) {
    if (!end_object()) return false;
    event_times_.push_back(time);
    return true;
  }

  /// Forgets the record that has not ended.
  void drop_record();

  [[nodiscard]] bool empty() const { return builder_.empty() && batches_.empty(); }
  /// Ends the batch, and gives all that have ended since the last call.
  std::vector<Batch> take();

 private:
  void start_batch(std::shared_ptr<const Columns> columns);
  [[nodiscard]] bool fits(const Columns& columns) const;
  bool note_names();
  bool widen_batch();
  void start_batch_for_object();

  size_t most_columns_;
  Instant time_;

  std::vector<std::string_view> names_;
  std::vector<Field> fields_;
  std::deque<std::string> scratch_;
  size_t scratch_used_ = 0;

  BatchBuilder builder_;
  std::vector<EventTime> event_times_;
  std::shared_ptr<const Columns> columns_;
  /// Some of them differ only in case, so a record must have them all.
  bool has_twins_ = false;
  /// How many records in a row have had far fewer fields than their batch, and keys of this hash.
  size_t narrow_run_ = 0;
  size_t last_keys_ = 0;
  /// By their names, packed; with whether they have twins.
  std::unordered_map<std::string, std::pair<std::shared_ptr<const Columns>, bool>> known_columns_;
  /// Their hashes.
  std::unordered_set<size_t> known_names_;
  std::vector<Batch> batches_;
};

}  // namespace setsuna
