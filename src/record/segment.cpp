#include "setsuna/record/segment.hpp"

#include <sys/mman.h>

#include <cassert>
#include <cerrno>

#include "setsuna/base/error.hpp"

namespace setsuna {

Segment::Segment(size_t capacity)
    : bytes_(static_cast<char*>(
          mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
      capacity_(capacity) {
  if (bytes_ == MAP_FAILED) throw system_failure("no room for the window; shorten -atime", errno);
}

Segment::~Segment() { munmap(bytes_, capacity_); }

BatchView Segment::append(BatchView batch) {
  assert(has_room(batch));
  char* const place = bytes_ + size_;

  size_ += batch.bytes().copy(place, batch.bytes().size());
  return BatchView(place);
}

}  // namespace setsuna
