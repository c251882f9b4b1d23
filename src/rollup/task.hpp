#pragma once

#include "row_writer.hpp"
#include "setsuna/record/awaited_columns.hpp"
#include "setsuna/rollup/settings.hpp"
#include "setsuna/routing/steps.hpp"
#include "setsuna/routing/tag_pattern.hpp"
#include "totals.hpp"

namespace setsuna {

/// Why records of one batch were not counted, by their places in it.
struct Miss {
  enum class Kind { no_time, late, failure };

  Kind kind;
  std::string failure;
};
using Misses = std::map<uint32_t, Miss>;

/// One SQL statement at work.
class Task {
 public:
  /// The settings and the notebook outlive it. Throws Error.
  Task(Definition definition, const std::string& key, const RollupSettings& settings,
       const state::Notebook& notebook);

  [[nodiscard]] const std::string& key() const { return task_key_; }
  /// Who has counted its totals, in a cluster. It lasts as long as they do.
  [[nodiscard]] std::string author() const;
  [[nodiscard]] const Definition& definition() const { return definition_; }
  [[nodiscard]] Totals& totals() { return totals_; }
  /// Of all that it has counted.
  [[nodiscard]] const Lineage& lineage() const { return lineage_; }

  /// The app for which it counts the records of a tag, if it does.
  [[nodiscard]] std::optional<std::string> app_for(std::string_view tag) const;
  /// `times` are the records' own.
  void count(const Batch& batch, const std::string& app, std::span<const Instant> times,
             const Lineage& lineage, Misses& misses);

  /// The rows of the groups that have changed, which then count as sent.
  std::vector<Batch> take_rows(Bucket& bucket, Instant now);
  /// The same as shares.
  std::vector<Pool::Share> take_shares(Bucket& bucket);
  /// See Rollup. `unsent_rows` are a few hundred at most, as they stand.
  std::vector<Batch> unsent_rows(Instant now);
  [[nodiscard]] const std::deque<Batch>& sent_rows() const { return sent_; }

 private:
  void remember(const Batch& rows);
  void prefetch(const std::vector<Totals::Series>& all_series, uint32_t first, size_t end);
  bool read_key(uint32_t index);
  bool read(uint32_t index);
  void add(Group& group, uint32_t index, Instant time, Instant arrival);
  void copy_last_records(const Batch& batch);

  Definition definition_;
  const RollupSettings& settings_;
  absl::TimeZone zone_;
  const state::Notebook& notebook_;
  std::string task_key_;
  std::string lineage_key_;
  /// If it names a stream, that one's.
  std::optional<TagPattern> tags_;
  /// Its keys, and then the arguments of its totals.
  sql::Formulas formulas_;
  std::optional<AwaitedColumns> awaited_;
  RowWriter rows_;
  Totals totals_;
  Lineage lineage_;
  /// Some of the last rows, newest first, and their number.
  std::deque<Batch> sent_;
  size_t sent_count_ = 0;

  // Of the record that is being counted.
  std::string key_;
  std::vector<Value> arguments_;
  /// For each total of several arguments.
  std::vector<std::string> joined_;

  /// Those whose last record is in the batch that is being counted.
  std::vector<Group::Last*> newest_;
  BatchBuilder builder_;
};

}  // namespace setsuna
