#include "setsuna/inputs/pipe.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <vector>

#include "setsuna/base/error.hpp"

namespace setsuna {
namespace {

/// What a pipe holds, and about the most text that a batch with narrow offsets takes.
constexpr size_t read_size = 64 * 1024UL;

}  // namespace

void read_pipe(int descriptor, Format& format, BatchSink& sink, const StopFlag& stop) {
  std::vector<char> buffer(read_size);
  while (true) {
    std::array<pollfd, 2> watched{{{descriptor, POLLIN}, {stop.descriptor(), POLLIN}}};
    const auto pause = format.awaited_pause();
    const int ready =
        poll(watched.data(), watched.size(), pause ? static_cast<int>(pause->count()) : -1);
    if (ready == 0) format.pause(wall_time(), sink);
    if (watched[1].revents != 0) return format.end(Format::Ending::interrupted, wall_time(), sink);
    if (watched[0].revents == 0) continue;

    const ssize_t size = read(descriptor, buffer.data(), buffer.size());
    if (size == 0) return format.end(Format::Ending::complete, wall_time(), sink);
    if (size > 0) {
      format.read({buffer.data(), static_cast<size_t>(size)}, wall_time(), sink);
    } else if (errno != EINTR && errno != EAGAIN) {
      throw system_failure("cannot read the input", errno);
    }
  }
}

}  // namespace setsuna
