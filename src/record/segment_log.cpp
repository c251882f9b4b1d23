#include "setsuna/record/segment_log.hpp"

#include <algorithm>

#include "setsuna/base/error.hpp"
#include "setsuna/record/batch_builder.hpp"

namespace setsuna {
namespace {

// A segment should last about a quarter of the window: a quiet stream then holds little that has
// expired, and a busy one needs few mappings.
constexpr int segments_per_window = 4;

}  // namespace

PlacedBatch SegmentWriter::append(const Batch& batch) {
  Batch moved;
  if (step_ != Duration()) {
    moved.bytes = batch.bytes;
    moved.change_times([&](Instant time) { return own_time(time); });
  }
  const BatchView view = *write(batch.columns, (step_ == Duration() ? batch : moved).view());
  return {segment_, columns_, view, step_};
}

void SegmentWriter::declare(const std::shared_ptr<const Columns>& columns) {
  write(columns, std::nullopt);
}

std::optional<BatchView> SegmentWriter::write(const std::shared_ptr<const Columns>& columns,
                                              std::optional<BatchView> batch) {
  for (int failures = 0;; ++failures) {
    if (segment_ && write_names(columns)) {
      if (!batch) return std::nullopt;
      if (const auto placed = segment_->append(*batch)) return placed;
    }
    const Instant now = batch ? batch->time(0) : Instant();
    const bool filled_fast = batch && now - started_ < window_ / segments_per_window;
    capacity_ = std::clamp(filled_fast ? capacity_ * 2 : capacity_ / 2, Segment::smallest,
                           Segment::largest_usual);
    started_ = now;

    const size_t needed =
        Segment::overhead + pack_names(*columns).size() + (batch ? batch->bytes().size() : 0);
    if (segment_) segment_->seal();
    columns_.reset();
    segment_.reset();
    segment_ = supply_(std::max(capacity_, needed), failures);
  }
}

bool SegmentWriter::write_names(const std::shared_ptr<const Columns>& columns) {
  if (columns_ && (columns_ == columns || *columns_ == *columns)) return true;
  if (!segment_->append(BatchView(pack_names(*columns).data()))) return false;
  columns_ = columns;
  return true;
}

void SegmentWriter::expire(Instant now) {
  const auto last = segment_ ? segment_->last_time() : std::nullopt;
  if (last && *last <= own_time(now) - window_) restart();
}

void SegmentWriter::restart() {
  if (!segment_) return;
  std::exchange(segment_, nullptr)->seal();
  capacity_ = 0;
  declare(std::exchange(columns_, nullptr));
}

std::optional<Instant> SegmentReader::peek() {
  while (!segments_.empty()) {
    const std::string_view unread = segments_.front()->published().substr(offset_);
    if (unread.empty()) {
      if (segments_.size() == 1) break;
      segments_.pop_front();
      offset_ = 0;
      continue;
    }
    const BatchView batch(unread.data());
    if ((!std::exchange(is_checked_, false) && !batch.is_sound(unread.size())) ||
        !(batch.holds_names() || (columns_ && columns_->size() == batch.columns()))) {
      throw Error("a segment of the shared database is damaged");
    }
    is_checked_ = !batch.holds_names();
    if (is_checked_) return batch.time(0) + step_;
    if (Columns names = unpack_names(batch); !columns_ || *columns_ != names) {
      columns_ = std::make_shared<Columns>(std::move(names));
    }
    offset_ += batch.bytes().size();
  }
  return std::nullopt;
}

PlacedBatch SegmentReader::take() {
  const BatchView batch(segments_.front()->published().data() + offset_);
  offset_ += batch.bytes().size();
  is_checked_ = false;
  return {segments_.front(), columns_, batch, step_};
}

}  // namespace setsuna
