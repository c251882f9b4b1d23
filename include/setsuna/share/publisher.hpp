#pragma once

#include <deque>
#include <memory>
#include <string>

#include "setsuna/base/report.hpp"
#include "setsuna/record/segment_log.hpp"
#include "setsuna/record/segment_room.hpp"
#include "setsuna/share/card.hpp"

namespace setsuna::share {

/// Removes the files of processes that have ended. One serves all the publishers of a process.
class Sweeper {
 public:
  /// Gives the cards that it found, without looking twice at one time.
  const Cards& sweep(Membership& database, Instant now);

 private:
  std::optional<Instant> swept_at_;
  Cards cards_;
};

/// Makes this process and its rows known in a shared database. Engine thread only.
class Publisher {
 public:
  /// If the stream is named and has no live writer, its old rows are dropped. Throws Error.
  Publisher(Membership& database, SegmentRoom& room, OwnBoard& board, Profile profile,
            std::shared_ptr<Sweeper> sweeper = std::make_shared<Sweeper>());
  Publisher(const Publisher&) = delete;
  Publisher& operator=(const Publisher&) = delete;
  /// The rows of a named stream stay.
  ~Publisher();

  [[nodiscard]] const std::string& id() const { return id_; }

  /// Throws Error.
  void set_window(Duration window);
  /// The clock has been set.
  void follow_step(Duration step);
  void declare(const std::shared_ptr<const Columns>& columns) { writer_.declare(columns); }
  /// Once it returns, other processes can read the batch.
  PlacedBatch append(const Batch& batch);

  /// Removes what has expired, ours and that of processes that have ended, and publishes everything
  /// again if the database has been emptied.
  void tidy(Instant now);

 private:
  std::shared_ptr<Segment> make_segment(size_t capacity, int failures);
  Descriptor create_segment(int64_t number, size_t capacity, Segment::Medium medium,
                            const Segment* content);
  void replace_abandoned_stream();
  void end_changeover(Instant time);
  void publish_card();
  [[nodiscard]] bool is_lost() const { return locks_.back().is_unlinked(); }
  void republish();
  void sweep(Instant now);

  Membership& database_;
  SegmentRoom& room_;
  OwnBoard& board_;
  Profile profile_;
  std::shared_ptr<Sweeper> sweeper_;
  std::string id_ = make_card_id();
  std::vector<Descriptor> locks_;
  /// The writers whose rows ours are about to replace.
  Cards replaced_;
  /// From the board's first_segment on.
  std::deque<std::shared_ptr<const Segment>> segments_;
  SegmentWriter writer_;
  /// The writer's segment is one that others cannot read.
  bool unshared_ = false;
  RepeatedFault shortages_{"failures to share"};
  Instant next_sweep_;
};

}  // namespace setsuna::share
