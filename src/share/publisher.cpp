#include "setsuna/share/publisher.hpp"

#include <algorithm>
#include <random>

#include "setsuna/base/error.hpp"
#include "setsuna/base/report.hpp"

namespace setsuna::share {
namespace {

using Place = Membership::Place;

constexpr Duration sweep_interval = std::chrono::seconds(3);

}  // namespace

Publisher::Publisher(Membership& database, OwnBoard& board, Profile profile)
    : database_(database),
      board_(board),
      profile_(std::move(profile)),
      // Process ids come again, and containers that share memory have the same ones.
      id_(fmt::format("{}-{:08x}", profile_.pid, std::random_device()())),
      joinings_(database.joinings()),
      writer_(profile_.window,
              [this](size_t capacity, int failures) { return make_segment(capacity, failures); }) {
  database_.refresh();
  // Before we appear: then whoever sees us alive also sees that the old rows are gone.
  if (profile_.named) drop_abandoned_stream();
  locks_.push_back(board_.publish(database_, id_, profile_));
  tidy(profile_.started);
}

Publisher::~Publisher() {
  if (profile_.named) return;
  board_->dropped = true;
  remove_files(database_, id_, *board_);
}

void Publisher::drop_abandoned_stream() {
  auto writers = Card::open_all(database_);
  std::erase_if(writers, [&](const auto& card) { return !card->writes(profile_.stream); });
  if (std::ranges::any_of(writers, &Card::is_alive)) return;
  for (const auto& card : writers) {
    card->board().dropped = true;
    remove_files(database_, card->id(), card->board());
  }
}

PlacedBatch Publisher::append(const Batch& batch) {
  const int64_t time = batch.view().time(batch.view().size() - 1).time_since_epoch().count();
  board_->last_time.store(time, std::memory_order_relaxed);
  return writer_.append(batch);
}

std::shared_ptr<Segment> Publisher::make_segment(size_t capacity, int failures) {
  try {
    if (failures > 1 && !board_->withdrawn) throw Error("shared memory and the disk are both full");
    if (!board_->withdrawn) {
      republish_if_lost();
      const auto segment = std::make_shared<Segment>(
          database_.create(segment_name(id_, board_->end_segment), capacity,
                           failures == 0 ? Place::anywhere : Place::disk,
                           [&](int file) { return Segment::prepare(file, capacity); }));
      segments_.push_back(segment);
      ++board_->end_segment;
      return segment;
    }
  } catch (const Error& error) {
    withdraw(error);
  }
  return SegmentWriter::private_segment(capacity, failures);
}

/// Returns whether it did. The files are then copies, which appends to the old ones would not
/// reach.
bool Publisher::republish_if_lost() {
  database_.refresh();
  if (std::exchange(joinings_, database_.joinings()) == database_.joinings()) return false;
  int64_t number = board_->first_segment;
  for (const auto& segment : segments_) {
    database_.create(
        segment_name(id_, number++), segment->published().size(), Place::anywhere,
        [&](int file) { return Segment::prepare(file, segment->capacity(), segment.get()); });
  }
  // The old card stays locked for those who still read it.
  locks_.push_back(board_.publish(database_, id_, profile_));
  return true;
}

void Publisher::withdraw(const Error& cause) {
  board_->withdrawn = true;
  report(
      fmt::format("stream {} is no longer shared: {}\n  this process goes on, but other processes' "
                  "queries on it will fail",
                  profile_.stream, cause.what()));
}

void Publisher::tidy(Instant now) {
  try {
    if (!board_->withdrawn && republish_if_lost()) writer_.restart();
  } catch (const Error& error) {
    withdraw(error);
    writer_.restart();
  }

  writer_.expire(now);
  // The last one stays while it is being written, and tells readers the columns.
  while (segments_.size() > (board_->withdrawn ? 0 : 1) &&
         segments_.front()->last_time().value_or(Instant()) + profile_.window + linger <= now) {
    database_.remove(segment_name(id_, board_->first_segment++));
    segments_.pop_front();
  }

  if (now < next_sweep_) return;
  next_sweep_ = now + sweep_interval;
  for (const auto& card : Card::open_all(database_)) {
    if (card->is_over(now)) remove_files(database_, card->id(), card->board());
  }
}

}  // namespace setsuna::share
