#pragma once

#include "bucket.hpp"
#include "definition.hpp"
#include "setsuna/rollup/pool.hpp"
#include "setsuna/state/frames.hpp"
#include "setsuna/state/store.hpp"

namespace setsuna {

/// One task's buckets in the store. docs/architecture.md lists the notes. All of it throws Error.
class BucketFile {
 public:
  /// What tells a task's buckets apart.
  struct Id {
    size_t span;
    Instant start;
    std::string app;
  };

  /// The first two outlive it.
  BucketFile(const state::Notebook& notebook, const Definition& definition, std::string key);

  /// Gives a group that is new its tallies.
  void start(Group& group) const;

  /// Reads what is known of a bucket, but not its groups. Returns whether it is there.
  bool load(Bucket& bucket) const;
  /// Reads a group that has just been started, if it is there.
  void load(const Bucket& bucket, Bucket::Entry& entry) const;
  /// Those that have groups which are yet to be sent.
  [[nodiscard]] std::vector<Id> unsent_buckets() const;
  void load_unsent(Bucket& bucket) const;

  /// With the groups that have changed.
  void save(Bucket& bucket);

  // A share is a group's note.

  static std::string id_of(const Bucket& bucket);

  /// Of the groups that are unsent.
  std::vector<Pool::Share> shares_of(const Bucket& bucket);
  /// Gives the next few groups that have been saved, with buckets that hold none of them. `from`
  /// is empty at the start, and again at the end.
  void read_shares(std::string& from,
                   const std::function<void(const Bucket&, std::vector<Pool::Share>)>& visit) const;
  /// Adds a group that is unsent to one of the buckets, which it may add.
  void merge(const Pool::Claim::Row& row, std::map<std::string, Bucket>& buckets) const;

  /// Erases those that had ended, and last changed, by a time.
  void purge(Instant until);
  /// Whether a bucket that starts then may have been purged.
  [[nodiscard]] bool is_past(size_t span, Instant start) const { return start <= purged_[span]; }

 private:
  [[nodiscard]] std::string key_for(char kind, const Bucket& bucket) const;
  state::Note note_of(const Group& group);

  const state::Notebook& notebook_;
  const Definition& definition_;
  std::string task_key_;
  /// For each span, the start of the newest.
  std::vector<Instant> purged_;
  state::FrameWriter frames_;
};

}  // namespace setsuna
