#include "setsuna/record/segment_room.hpp"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>

#include "setsuna/base/error.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

using Medium = Segment::Medium;

/// The machine needs its disk too, so a tenth of it is left, up to this.
constexpr uint64_t most_left_free = 1UL << 30;

/// Even an empty stream has one of the smallest, and none has more than a few.
int64_t counted(size_t capacity) {
  return capacity > Segment::smallest ? static_cast<int64_t>(capacity) : 0;
}

}  // namespace

Medium SegmentRoom::choose(size_t capacity, int failures) {
  const bool fits = counted(capacity) == 0 || *bytes_ + counted(capacity) <= most_bytes_;
  if (fits && failures != 1) return Medium::memory;
  try {
    if (failures > 1) throw Error("cannot write to {}", disk_folder_);
    static_cast<void>(reserve(capacity));
    return Medium::disk;
  } catch (const Error& error) {
    if (!fits) {
      shortage_ = fmt::format(
          "the records take more than --max-memory, {}, and cannot go to disk: {}\n  make room "
          "there, raise that limit, or shorten -atime",
          format_size(most_bytes_), error.what());
    }
    return Medium::memory;
  }
}

std::shared_ptr<Segment> SegmentRoom::count(std::unique_ptr<Segment> segment) {
  const int64_t size = segment->medium() == Medium::memory ? counted(segment->capacity()) : 0;
  *bytes_ += size;
  return {segment.release(), [bytes = bytes_, size](Segment* freed) {
            std::default_delete<Segment>()(freed);
            *bytes -= size;
          }};
}

std::shared_ptr<Segment> SegmentRoom::make_private(size_t capacity, int failures) {
  return count(choose(capacity, failures) == Medium::memory
                   ? std::make_unique<Segment>(capacity)
                   : std::make_unique<Segment>(reserve(capacity), Medium::disk));
}

void SegmentRoom::review() {
  if (!shortage_) return;
  shortage_.reset();
  if (*bytes_ > most_bytes_) choose(Segment::largest_usual, 0);
}

Descriptor SegmentRoom::reserve(size_t capacity) const {
  std::string path = disk_folder_ + "/setsuna-segment-XXXXXX";
  Descriptor file(mkostemp(path.data(), O_CLOEXEC), disk_folder_);
  unlink(path.c_str());
  struct statvfs device {};
  fstatvfs(file.number(), &device);
  const uint64_t to_leave = std::min(device.f_blocks * device.f_frsize / 10, most_left_free);
  const int code = device.f_bavail * device.f_frsize < to_leave + capacity
                       ? ENOSPC
                       : posix_fallocate(file.number(), 0, static_cast<off_t>(capacity));
  if (code != 0) throw system_failure(disk_folder_, code);
  return file;
}

}  // namespace setsuna
