#include "setsuna/record/segment.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "setsuna/base/error.hpp"

namespace setsuna {

struct Segment::Header {
  std::atomic<uint64_t> length;
  /// In milliseconds; 0 while there is no record.
  std::atomic<int64_t> last_time;
};

namespace {

size_t size_of(const Descriptor& file) {
  const off_t size = lseek(file.number(), 0, SEEK_END);
  if (size < static_cast<off_t>(Segment::overhead)) throw Error("a segment's file is damaged");
  return static_cast<size_t>(size);
}

/// A write tells of a full device, where a store into the mapping would be a SIGBUS.
bool write_at(int file, std::string_view bytes, size_t offset) {
  return pwrite(file, bytes.data(), bytes.size(), static_cast<off_t>(offset)) == std::ssize(bytes);
}

}  // namespace

Segment::Segment(size_t capacity) : mapping_(capacity) {}

Segment::Segment(Descriptor file, Medium medium)
    : file_(std::move(file)), mapping_(file_.number(), size_of(file_)), medium_(medium) {}

void Segment::seal() {
  file_ = {};
  if (medium_ == Medium::disk) mapping_.drop_pages();
}

int Segment::prepare(int file, size_t capacity, const Segment* content) {
  if (ftruncate(file, static_cast<off_t>(capacity)) != 0) return errno;
  if (content == nullptr) return write_all(file, std::string(overhead, '\0'));
  return write_all(file, {content->mapping_.data(), overhead + content->published().size()});
}

Segment::Header& Segment::header() const {
  static_assert(sizeof(Header) <= overhead);
  return *reinterpret_cast<Header*>(mapping_.data());
}

std::optional<BatchView> Segment::append(BatchView batch) {
  const std::string_view bytes = batch.bytes();
  const size_t offset = overhead + published().size();
  if (bytes.size() > capacity() - offset) return std::nullopt;
  if (file_.number() < 0) {
    bytes.copy(mapping_.data() + offset, bytes.size());
  } else if (!write_at(file_.number(), bytes, offset)) {
    return std::nullopt;
  }
  if (!batch.holds_names()) {
    const int64_t time = batch.time(batch.size() - 1).time_since_epoch().count();
    header().last_time.store(std::max(time, header().last_time.load()), std::memory_order_relaxed);
  }
  header().length.store(offset - overhead + bytes.size(), std::memory_order_release);
  return BatchView(mapping_.data() + offset);
}

std::string_view Segment::published() const {
  return {mapping_.data() + overhead,
          std::min(header().length.load(std::memory_order_acquire), capacity() - overhead)};
}

std::optional<Instant> Segment::last_time() const {
  const int64_t time = header().last_time.load(std::memory_order_relaxed);
  return time == 0 ? std::nullopt : std::optional(Instant(Duration(time)));
}

}  // namespace setsuna
