#include "setsuna/base/mapping.hpp"

#include <sys/mman.h>

#include <cerrno>

#include "setsuna/base/error.hpp"

namespace setsuna {
namespace {

char* map(char* address, size_t size, int flags, int file) {
  void* const mapped = mmap(address, size, PROT_READ | PROT_WRITE, flags, file, 0);
  if (mapped == MAP_FAILED) throw system_failure("cannot map memory", errno);
  return static_cast<char*>(mapped);
}

}  // namespace

Mapping::Mapping(size_t size)
    : data_(map(nullptr, size, MAP_PRIVATE | MAP_ANONYMOUS, -1)), size_(size) {}

Mapping::Mapping(int file, size_t size)
    : data_(map(nullptr, size, MAP_SHARED, file)), size_(size) {}

Mapping::~Mapping() { munmap(data_, size_); }

void Mapping::replace(int file) { data_ = map(data_, size_, MAP_SHARED | MAP_FIXED, file); }

void Mapping::drop_pages() { madvise(data_, size_, MADV_DONTNEED); }

}  // namespace setsuna
