#include "setsuna/net/socket.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "setsuna/base/clock.hpp"
#include "setsuna/base/spare_room.hpp"

namespace setsuna {
namespace {

/// A client may send all its requests before it reads a reply, so reading goes on this far ahead.
constexpr size_t most_unsent = 32UL << 20;
constexpr int patience_ms = 1000;
/// In a large message, whose memory other connections may need.
constexpr int longest_silence_ms = 60'000;

bool ready(int descriptor, int events, int timeout_ms) {
  pollfd watched{descriptor, static_cast<int16_t>(events)};
  return poll(&watched, 1, timeout_ms) > 0;
}

}  // namespace

bool Socket::send_some() {
  if (unsent() == 0) return true;
  const ssize_t sent =
      send(descriptor_.number(), replies_.data() + sent_, unsent(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent < 0) return errno == EAGAIN || errno == EINTR;
  sent_ += static_cast<size_t>(sent);
  if (sent_ >= unsent()) give_back_spare_room(replies_.erase(0, std::exchange(sent_, 0)));
  return true;
}

size_t Socket::receive(std::span<char> buffer) {
  if (!tls_) return receive_raw(buffer);
  while (true) {
    const std::optional<size_t> text = tls_->read(buffer);
    tls_->write(plain_replies_, replies_);
    if (text) return send_some() ? *text : 0;
    const size_t size = receive_raw(buffer);
    if (size == 0) return 0;
    tls_->feed({buffer.data(), size});
  }
}

bool Socket::has_bytes_within(int milliseconds) const {
  return ready(descriptor_.number(), POLLIN, milliseconds);
}

bool Socket::has_unread_bytes() const {
  int count = 0;
  return ioctl(descriptor_.number(), FIONREAD, &count) == 0 && count > 0;
}

size_t Socket::receive_raw(std::span<char> buffer) {
  for (int silent_ms = 0; send_some() && !interrupted_;) {
    const bool reading = unsent() < most_unsent && for_replies_.try_to_hold(unsent());
    const int events = (reading ? POLLIN : 0) | (unsent() > 0 ? POLLOUT : 0);
    if ((unsent() > 0 || for_message_.is_large()) &&
        !ready(descriptor_.number(), events, patience_ms)) {
      if (for_message_.is_large() && (silent_ms += patience_ms) >= longest_silence_ms)
        throw Overloaded("nothing more of a large message has come for a minute, the limit");
      continue;
    }
    if (!reading) continue;
    const ssize_t size =
        recv(descriptor_.number(), buffer.data(), buffer.size(), unsent() > 0 ? MSG_DONTWAIT : 0);
    if (size >= 0) return static_cast<size_t>(size);
    if (errno != EAGAIN && errno != EINTR) break;
  }
  return 0;
}

void Socket::close() {
  if (tls_) {
    tls_->write(plain_replies_, replies_);
    tls_->end();
    tls_->write(plain_replies_, replies_);
  }
  const int socket = descriptor_.number();
  for (bool taking = true; taking && send_some() && unsent() > 0;)
    taking = ready(socket, POLLOUT, patience_ms);
  // Closing with unread bytes resets the connection, and the client would lose those replies.
  shutdown(socket, SHUT_WR);
  std::array<char, 16 * 1024UL> ignored{};
  const Duration deadline = steady_time() + Duration(patience_ms);
  for (bool open = true; open && steady_time() < deadline;) {
    open =
        ready(socket, POLLIN, patience_ms) && recv(socket, ignored.data(), ignored.size(), 0) > 0;
  }
}

void Socket::interrupt() {
  interrupted_ = true;
  shutdown(descriptor_.number(), SHUT_RD);
}

}  // namespace setsuna
