#include "setsuna/net/tcp_server.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <thread>

#include "address.hpp"
#include "setsuna/base/error.hpp"

namespace setsuna {

TcpServer::TcpServer(const Endpoint& endpoint, std::optional<TlsIdentity> identity)
    : listener_(listen_on(endpoint, SOCK_STREAM)),
      address_(Address::of(listener_).text()),
      identity_(std::move(identity)) {}

void TcpServer::run(const std::function<void(Socket&)>& serve, const StopFlag& stop) {
  std::array<pollfd, 2> watched{{{stop.descriptor(), POLLIN}, {listener_.number(), POLLIN}}};
  while (poll(watched.data(), watched.size(), -1) < 0 || watched[0].revents == 0) {
    try {
      accept_one(serve);
    } catch (const std::exception& error) {
      faults_.add(fmt::format("{}: {}", address_, error.what()));
      // Out of descriptors or threads, trying again at once would only spin.
      constexpr int pause_ms = 50;
      poll(watched.data(), 1, pause_ms);
    }
  }
  listener_ = {};
  std::unique_lock lock(mutex_);
  read_what_was_sent(lock);
  for (Socket& socket : sockets_) socket.interrupt();
  one_ended_.wait(lock, [&] { return sockets_.empty(); });
  faults_.summarize();
}

/// A sender that gets no answers believes that all it has written has arrived.
void TcpServer::read_what_was_sent(std::unique_lock<std::mutex>& lock) {
  constexpr Duration patience{2000};
  constexpr Duration pause{10};
  const Duration deadline = steady_time() + patience;
  for (int quiet_looks = 0;
       quiet_looks < 2 && !one_ended_.wait_for(lock, pause, [&] { return sockets_.empty(); });) {
    const auto busy = std::ranges::find_if(sockets_, &Socket::has_unread_bytes);
    quiet_looks = busy == sockets_.end() ? quiet_looks + 1 : 0;
    if (quiet_looks == 0 && steady_time() >= deadline)
      return faults_.add(
          fmt::format("{}: stopped reading while {} was still sending", address_, busy->peer()));
  }
}

void TcpServer::accept_one(const std::function<void(Socket&)>& serve) {
  Address peer;
  const int accepted = accept4(listener_.number(), peer.get(), &peer.size, SOCK_CLOEXEC);
  if (accepted < 0 && (errno == EAGAIN || errno == EINTR || errno == ECONNABORTED)) return;
  Descriptor descriptor(accepted, "cannot accept a connection");

  const std::lock_guard lock(mutex_);
  // Scripts and the shared database need descriptors too.
  const size_t most_connections = std::min<size_t>(4096, descriptor_limit() * 3 / 4);
  if (sockets_.size() >= most_connections) {
    return faults_.add(fmt::format("{}: turned {} away, as {} connections are open, the limit",
                                   address_, peer.text(), most_connections));
  }
  const auto socket =
      sockets_.emplace(sockets_.end(), std::move(descriptor), peer.text(), identity_);
  try {
    std::thread(&TcpServer::serve_one, this, socket, std::cref(serve)).detach();
  } catch (const std::system_error&) {
    sockets_.erase(socket);
    throw;
  }
}

void TcpServer::serve_one(std::list<Socket>::iterator socket,
                          const std::function<void(Socket&)>& serve) {
  try {
    serve(*socket);
  } catch (const std::exception& error) {
    faults_.add(fmt::format("{}: closed the connection from {}: {}", address_, socket->peer(),
                            error.what()));
  }
  socket->close();
  const std::lock_guard lock(mutex_);
  sockets_.erase(socket);
  one_ended_.notify_all();
}

}  // namespace setsuna
