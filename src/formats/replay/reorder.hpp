#pragma once

#include <deque>
#include <memory>
#include <queue>

#include "setsuna/base/counters.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/formats/format.hpp"
#include "setsuna/record/batch_builder.hpp"

namespace setsuna {

/// A record of a batch, with the time that it gives for itself.
struct TimedRecord {
  [[nodiscard]] int64_t line() const { return batch->lines[index]; }

  Instant time;
  std::shared_ptr<const Batch> batch;
  uint32_t index;
};

/// Holds records back until no earlier one is likely to come, and gives them on in the order of
/// their times, which never go back.
class Reorder {
 public:
  /// On a pipe, no record waits longer than this.
  static constexpr Duration longest_hold{800};

  explicit Reorder(Duration span) : span_(span) {}

  /// `arrival` is on the clock of `release`.
  void add(TimedRecord record, Format::Wait arrival);

  /// Gives on what is a span behind the newest, and all that came by `due`.
  void release(Format::Wait due, BatchSink& sink);

  /// The arrival of the record that has waited longest.
  [[nodiscard]] std::optional<Format::Wait> oldest_arrival() const;
  [[nodiscard]] std::optional<Instant> newest() const { return newest_; }

  /// All records have been given on, and the clock has run on to this time since.
  void run_on(Instant time);

  void summarize() const;

 private:
  struct Held {
    TimedRecord record;
    int64_t number;
  };
  struct Later {
    bool operator()(const Held& a, const Held& b) const {
      return std::pair(a.record.time, a.number) > std::pair(b.record.time, b.number);
    }
  };
  /// The records that came at one moment, and the newest time among them.
  struct Arrival {
    Format::Wait moment;
    Instant newest;
  };

  void release_until(Instant time);
  void give(const TimedRecord& record);
  void end_batch();

  Duration span_;
  /// Those that came in order wait in a plain queue, and only the others in the heap.
  std::deque<Held> in_order_;
  std::priority_queue<Held, std::vector<Held>, Later> out_of_order_;
  std::deque<Arrival> arrivals_;
  int64_t count_ = 0;

  std::optional<Instant> newest_;
  Instant clock_ = Instant::min();
  /// Where the clock has run to by itself.
  Instant idle_clock_ = Instant::min();
  RepeatedFault late_{"late records"};

  BatchBuilder builder_;
  std::shared_ptr<const Columns> columns_;
  std::vector<std::string> originals_;
  std::vector<Batch> batches_;
};

}  // namespace setsuna
