#include "setsuna/share/publisher.hpp"

#include <algorithm>

#include "setsuna/base/error.hpp"

namespace setsuna::share {
namespace {

using Place = Membership::Place;

constexpr Duration sweep_interval = std::chrono::seconds(2);
/// Files stay this long after their rows have expired, so that each reader's next look finds them.
constexpr Duration linger = std::chrono::seconds(2);
/// A stream that is started anew keeps its old rows this long, or until the first new ones. So a
/// rule never finds it empty while `echo 80 | setsuna -stream limits` replaces a value.
constexpr Duration changeover{100};

}  // namespace

Publisher::Publisher(Membership& database, SegmentRoom& room, OwnBoard& board, Profile profile,
                     std::shared_ptr<Sweeper> sweeper)
    : database_(database),
      room_(room),
      board_(board),
      profile_(std::move(profile)),
      sweeper_(std::move(sweeper)),
      writer_(profile_.window,
              [this](size_t capacity, int failures) { return make_segment(capacity, failures); }) {
  board_->boot = read_clock().boot;
  database_.refresh();
  // Before we appear: then whoever sees us alive also sees that the old rows are going.
  if (profile_.named) replace_abandoned_stream();
  publish_card();
  sweep(profile_.started);
}

Publisher::~Publisher() {
  end_changeover(profile_.started);
  if (profile_.named) return;
  board_->dropped_at = profile_.started;
  try {
    remove_files(database_, id_, *board_);
  } catch (const Error&) {
    // The next sweep, by anyone, removes them.
  }
}

void Publisher::replace_abandoned_stream() {
  Cards writers = Card::open_all(database_);
  std::erase_if(writers, [&](const auto& card) { return !card->writes(profile_.stream); });
  if (std::ranges::any_of(writers, &Card::is_alive)) return;
  replaced_ = std::move(writers);
  for (const auto& card : replaced_)
    card->board().dropped_at = profile_.started + changeover - card->step();
}

void Publisher::end_changeover(Instant time) {
  for (const auto& card : std::exchange(replaced_, {}))
    card->board().dropped_at = std::min(time, profile_.started + changeover) - card->step();
}

void Publisher::set_window(Duration window) {
  if (std::exchange(profile_.window, window) == window) return;
  writer_.set_window(window);
  publish_card();
}

void Publisher::follow_step(Duration step) {
  writer_.follow_step(step);
  next_sweep_ += step;
}

PlacedBatch Publisher::append(const Batch& batch) {
  const Instant time = writer_.own_time(batch.view().time(batch.view().size() - 1));
  board_->last_time.store(time, std::memory_order_relaxed);
  PlacedBatch placed = writer_.append(batch);
  if (unshared_) board_->last_unshared = time;
  end_changeover(batch.view().time(0));
  return placed;
}

std::shared_ptr<Segment> Publisher::make_segment(size_t capacity, int failures) {
  try {
    if (failures > 1) throw Error("shared memory and the disk are both full");
    if (is_lost()) republish();
    const Segment::Medium medium = room_.choose(capacity, failures);
    auto segment = room_.count(std::make_unique<Segment>(
        create_segment(board_->end_segment, capacity, medium, nullptr), medium));
    segments_.push_back(segment);
    ++board_->end_segment;
    unshared_ = false;
    return segment;
  } catch (const Error& error) {
    unshared_ = true;
    shortages_.add(
        fmt::format("cannot share the next rows of stream {}: {}\n  this process goes on, but "
                    "other processes' queries on the stream fail until those rows have expired",
                    profile_.stream, error.what()));
    return room_.make_private(capacity, failures);
  }
}

Descriptor Publisher::create_segment(int64_t number, size_t capacity, Segment::Medium medium,
                                     const Segment* content) {
  return database_.create(segment_name(id_, number),
                          content != nullptr ? content->published().size() : capacity,
                          medium == Segment::Medium::memory ? Place::anywhere : Place::disk,
                          [&](int file) { return Segment::prepare(file, capacity, content); });
}

/// The files are copies, so the writer must move on to a new segment.
void Publisher::republish() {
  database_.refresh();
  int64_t number = board_->first_segment;
  for (const auto& segment : segments_)
    create_segment(number++, segment->capacity(), segment->medium(), segment.get());
  publish_card();
}

/// The last few stay locked, for readers who have not yet found the new one.
void Publisher::publish_card() {
  constexpr size_t most_locks = 8;
  locks_.push_back(board_.publish(database_, id_, profile_));
  if (locks_.size() > most_locks) locks_.erase(locks_.begin());
}

void Publisher::tidy(Instant now) {
  const bool due = now >= next_sweep_;
  try {
    if (is_lost() && (due || !unshared_)) {
      // Until it succeeds, further tries wait for a sweep.
      unshared_ = true;
      republish();
      unshared_ = false;
      writer_.restart();
    } else if (due && unshared_) {
      writer_.restart();
    }
    writer_.expire(now);
    if (due) sweep(now);
  } catch (const Error& error) {
    next_sweep_ = now + sweep_interval;
    shortages_.add(fmt::format("cannot keep up the shared database: {}", error.what()));
  }
}

void Publisher::sweep(Instant now) {
  next_sweep_ = now + sweep_interval;
  const Cards& cards = sweeper_->sweep(database_, now);

  // The last one stays while it is being written, and tells readers the columns.
  const Instant expired = writer_.own_time(now) - linger - stream_window(profile_, cards);
  while (segments_.size() > 1 && segments_.front()->last_time().value_or(expired) <= expired) {
    if (const auto time = segments_.front()->last_time()) board_->last_removed = *time;
    database_.remove(segment_name(id_, board_->first_segment++));
    segments_.pop_front();
  }
}

const Cards& Sweeper::sweep(Membership& database, Instant now) {
  if (swept_at_ == now) return cards_;
  database.refresh();
  cards_ = Card::open_all(database);
  swept_at_ = now;
  for (const auto& card : cards_) {
    // The first test spares the search for the second's window.
    if (card->is_over(now - linger, card->profile().window) &&
        card->is_over(now - linger, stream_window(card->profile(), cards_))) {
      remove_files(database, card->id(), card->board());
    }
  }
  return cards_;
}

}  // namespace setsuna::share
