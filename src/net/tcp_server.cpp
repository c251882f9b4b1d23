#include "setsuna/net/tcp_server.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <memory>
#include <thread>

#include "setsuna/base/error.hpp"

namespace setsuna {
namespace {

/// Room for an address of any family.
struct Address {
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }

  std::string text() {
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> port{};
    getnameinfo(get(), size, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
    return fmt::format(fmt::runtime(storage.ss_family == AF_INET6 ? "[{}]:{}" : "{}:{}"),
                       host.data(), port.data());
  }

  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
};

void switch_on(int socket, int level, int option) {
  const int on = 1;
  setsockopt(socket, level, option, &on, sizeof on);
}

Descriptor listen_on(const Endpoint& endpoint) {
  const std::string attempt =
      fmt::format("cannot listen on {} port {}", endpoint.host, endpoint.port);
  const bool bracketed = endpoint.host.starts_with('[') && endpoint.host.ends_with(']');
  const std::string host =
      bracketed ? endpoint.host.substr(1, endpoint.host.size() - 2) : endpoint.host;
  const addrinfo hints{.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int code =
          getaddrinfo(host.c_str(), std::to_string(endpoint.port).c_str(), &hints, &found);
      code != 0) {
    throw Error("{}: {}", attempt, gai_strerror(code));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, freeaddrinfo);

  Descriptor listener(socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
                      attempt);
  // Connections inherit the last two.
  switch_on(listener.number(), SOL_SOCKET, SO_REUSEADDR);
  switch_on(listener.number(), SOL_SOCKET, SO_KEEPALIVE);
  switch_on(listener.number(), IPPROTO_TCP, TCP_NODELAY);
  if (bind(listener.number(), found->ai_addr, found->ai_addrlen) != 0 ||
      listen(listener.number(), SOMAXCONN) != 0) {
    throw system_failure(attempt, errno);
  }
  return listener;
}

}  // namespace

TcpServer::TcpServer(const Endpoint& endpoint) : listener_(listen_on(endpoint)) {
  Address own;
  getsockname(listener_.number(), own.get(), &own.size);
  address_ = own.text();
}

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
  for (Socket& socket : sockets_) socket.interrupt();
  one_ended_.wait(lock, [&] { return sockets_.empty(); });
  faults_.summarize();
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
  const auto socket = sockets_.emplace(sockets_.end(), std::move(descriptor), peer.text());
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
