#include "setsuna/base/descriptor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "setsuna/base/error.hpp"

namespace setsuna {

Descriptor::Descriptor(int result, std::string_view attempt) : number_(result) {
  if (result < 0) throw system_failure(attempt, errno);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

void reserve_standard_descriptors() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(number, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

bool Descriptor::is_unlinked() const {
  struct stat status {};
  return fstat(number_, &status) == 0 && status.st_nlink == 0;
}

void allow_many_descriptors() {
  constexpr rlim_t plenty = 65'536;
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, plenty));
  setrlimit(RLIMIT_NOFILE, &limit);
}

size_t descriptor_limit() { return static_cast<size_t>(sysconf(_SC_OPEN_MAX)); }

int write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<size_t>(written));
    } else if (errno == EAGAIN) {
      // A program that shares our terminal or pipe may have made it non-blocking.
      pollfd room{.fd = descriptor, .events = POLLOUT};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

}  // namespace setsuna
