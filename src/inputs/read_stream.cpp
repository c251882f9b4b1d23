#include "read_stream.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <vector>

#include "progress.hpp"

namespace setsuna {

int timeout_for(const Format& format) {
  const auto patience = format.patience();
  if (!patience) return -1;
  return static_cast<int>(std::max<int64_t>(0, std::chrono::ceil<Duration>(*patience).count()));
}

void read_stream(int descriptor, Format& format, BatchSink& sink, const StopFlag& stop,
                 const StopFlag* ended) {
  struct stat status {};
  const bool is_file = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
  Progress progress(is_file ? status.st_size : 0);
  std::vector<char> buffer(read_size);
  while (true) {
    // In this order, so that what was written before the end is seen with it.
    std::array<pollfd, 3> watched{{{ended != nullptr ? ended->descriptor() : -1, POLLIN},
                                   {stop.descriptor(), POLLIN},
                                   {descriptor, POLLIN}}};
    const auto start = std::chrono::steady_clock::now();
    poll(watched.data(), watched.size(), timeout_for(format));
    // A file is never silent, however the scheduler treats us.
    if (!is_file)
      format.waited(std::chrono::floor<Format::Wait>(std::chrono::steady_clock::now() - start),
                    wall_time(), sink);
    if (watched[1].revents != 0) return format.end(Format::Ending::interrupted, wall_time(), sink);
    if (watched[2].revents == 0 && watched[0].revents == 0) continue;

    const ssize_t size =
        watched[2].revents == 0 ? 0 : read(descriptor, buffer.data(), buffer.size());
    if (size == 0) return format.end(Format::Ending::complete, wall_time(), sink);
    if (size > 0) {
      progress.add(size);
      format.read({buffer.data(), static_cast<size_t>(size)}, wall_time(), sink);
    } else if (errno != EINTR && errno != EAGAIN) {
      throw system_failure("cannot read the input", errno);
    }
  }
}

}  // namespace setsuna
