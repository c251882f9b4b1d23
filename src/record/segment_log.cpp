#include "setsuna/record/segment_log.hpp"

#include <algorithm>

#include "setsuna/base/error.hpp"
#include "setsuna/record/batch_builder.hpp"

namespace setsuna {
namespace {

// A segment should last about a quarter of the window: a quiet stream then holds little that has
// expired, and a busy one needs few mappings.
constexpr size_t smallest_segment = 256UL << 10;
constexpr size_t largest_segment = 8UL << 20;
constexpr int segments_per_window = 4;

}  // namespace

std::shared_ptr<Segment> SegmentWriter::private_segment(size_t capacity, int /*failures*/) {
  return std::make_shared<Segment>(capacity);
}

PlacedBatch SegmentWriter::append(const Batch& batch) {
  const BatchView view = *write(batch.columns, batch.view());
  return {segment_, columns_, view};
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
    capacity_ =
        std::clamp(filled_fast ? capacity_ * 2 : capacity_ / 2, smallest_segment, largest_segment);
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
  if (last && *last <= now - window_) restart();
}

void SegmentWriter::restart() {
  if (!segment_) return;
  std::exchange(segment_, nullptr)->seal();
  declare(std::exchange(columns_, nullptr));
}

std::optional<BatchView> SegmentReader::peek() {
  while (!segments_.empty()) {
    const std::string_view unread = segments_.front()->published().substr(offset_);
    if (unread.empty()) {
      if (segments_.size() == 1) break;
      segments_.pop_front();
      offset_ = 0;
      continue;
    }
    const BatchView batch(unread.data());
    if (!batch.fits(unread.size()) ||
        !(batch.holds_names() || (columns_ && columns_->size() == batch.columns()))) {
      throw Error("a segment of the shared database is damaged");
    }
    if (!batch.holds_names()) return batch;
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
  return {segments_.front(), columns_, batch};
}

}  // namespace setsuna
