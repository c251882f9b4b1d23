#pragma once

#include <map>

#include "bucket_file.hpp"

namespace setsuna {

/// One task's buckets. Those that are open or have news are in memory, and the rest in the store.
/// All of it may throw Error for a failure of that.
class Totals {
 public:
  /// The buckets of one app and one span.
  struct Series {
    size_t span;
    std::string app;
    std::map<Instant, Bucket> by_start;
    Bucket* recent = nullptr;
  };

  /// The first two outlive it.
  Totals(const state::Notebook& notebook, const Definition& definition, const std::string& key,
         absl::TimeZone zone);

  /// One for each span. They last until `save`.
  std::vector<Series>& series_of(const std::string& app);

  /// Null if that has been purged, or may have been.
  Bucket* bucket_at(Series& series, Instant time) {
    if (series.recent == nullptr || !series.recent->period.holds(time))
      series.recent = find_bucket(series, time);
    return series.recent;
  }

  /// A group that is about to be changed.
  Group& change(Bucket& bucket, std::string_view key, Instant now) {
    const auto [entry, is_new] = bucket.groups.find_or_add(key);
    Group& group = entry->kept;
    if (is_new) start(bucket, *entry);
    if (std::exchange(group.round, bucket.round) != bucket.round) bucket.unsent.push_back(entry);
    if (!std::exchange(group.is_unsaved, true)) bucket.unsaved.push_back(entry);
    bucket.changed = now;
    return group;
  }

  /// Makes all the saved groups unsent, of the buckets that have had news since a time.
  void unsend(Instant since);

  [[nodiscard]] BucketFile& file() { return file_; }
  /// Those in memory.
  [[nodiscard]] std::vector<Bucket*> buckets();

  /// Moves the buckets that have ended and have been sent to the store. It saves the changes of the
  /// others if `all` is to outlast this object.
  void save(Instant now, bool all);
  /// It has just been saved. See BucketFile.
  void purge(Instant until) { file_.purge(until); }

 private:
  Bucket* find_bucket(Series& series, Instant time);
  static Bucket& add_bucket(Series& series, Period period);
  void start(const Bucket& bucket, Bucket::Entry& entry);

  const Definition& definition_;
  absl::TimeZone zone_;
  BucketFile file_;
  std::map<std::string, std::vector<Series>> by_app_;
};

}  // namespace setsuna
