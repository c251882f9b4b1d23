#pragma once

#include <span>

#include "bucket.hpp"
#include "definition.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/formats/collector.hpp"
#include "setsuna/record/batch_editor.hpp"
#include "setsuna/sql/formulas.hpp"

namespace setsuna {

/// Makes records of one task's groups.
class RowWriter {
 public:
  /// The definition outlives it. Throws Error for an expression that cannot be run.
  RowWriter(const Definition& definition, absl::TimeZone zone);
  RowWriter(const RowWriter&) = delete;
  RowWriter& operator=(const RowWriter&) = delete;
  ~RowWriter() { failures_.summarize(); }

  /// The rows of those of a bucket's groups that pass HAVING, in the order of their keys. They have
  /// no tag.
  std::vector<Batch> write(const Bucket& bucket, std::vector<Bucket::Entry*> entries, Instant now);
  /// The same, but what fails is left for `write` to report.
  std::vector<Batch> preview(const Bucket& bucket, std::vector<Bucket::Entry*> entries,
                             Instant now);

 private:
  using Entries = std::span<Bucket::Entry* const>;

  /// What all the rows of a bucket have.
  struct Heading {
    std::string id;
    std::string group;
    std::optional<std::string> time;
    EventTime event_time;
  };

  /// Where a result comes from: a column of the group, as it is, or else a formula.
  struct Origin {
    std::optional<size_t> column;
    size_t formula = 0;
  };

  [[nodiscard]] Heading heading_of(const Bucket& bucket, Instant now) const;
  void add_group(const Bucket::Entry& entry, Instant now);
  void write_rows(const Heading& heading, Entries entries);
  void add_star(const Batch& last);
  Field result(const Origin& origin, const Record& group);

  const Definition& definition_;
  const sql::RollupStatement& statement_;
  absl::TimeZone zone_;
  std::shared_ptr<const Columns> group_columns_;
  sql::Formulas formulas_;
  std::vector<Origin> origins_;
  RepeatedFault failures_{"rows that failed"};
  bool is_previewing_ = false;

  BatchBuilder groups_;
  Collector rows_{UINT16_MAX - 1};
  /// The places of those that `*` shows.
  ByColumns<std::vector<size_t>> starred_;
  std::string scratch_;
};

}  // namespace setsuna
