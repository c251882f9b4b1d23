#include "address.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <array>
#include <cerrno>
#include <memory>

#include "setsuna/base/error.hpp"

namespace setsuna {
namespace {

void switch_on(int socket, int level, int option) {
  const int on = 1;
  setsockopt(socket, level, option, &on, sizeof on);
}

}  // namespace

Address Address::of(const Descriptor& socket) {
  Address own;
  getsockname(socket.number(), own.get(), &own.size);
  return own;
}

std::string Address::text() {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getnameinfo(get(), size, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  return fmt::format(fmt::runtime(storage.ss_family == AF_INET6 ? "[{}]:{}" : "{}:{}"), host.data(),
                     port.data());
}

Descriptor listen_on(const Endpoint& endpoint, int type) {
  const bool is_tcp = type == SOCK_STREAM;
  const std::string attempt = fmt::format("cannot listen on {} {}port {}", endpoint.host,
                                          is_tcp ? "" : "UDP ", endpoint.port);
  const bool bracketed = endpoint.host.starts_with('[') && endpoint.host.ends_with(']');
  const std::string host =
      bracketed ? endpoint.host.substr(1, endpoint.host.size() - 2) : endpoint.host;
  const addrinfo hints{.ai_flags = AI_PASSIVE, .ai_socktype = type};
  addrinfo* found = nullptr;
  if (const int code =
          getaddrinfo(host.c_str(), std::to_string(endpoint.port).c_str(), &hints, &found);
      code != 0) {
    throw Error("{}: {}", attempt, gai_strerror(code));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, freeaddrinfo);

  Descriptor listener(socket(found->ai_family, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), attempt);
  if (is_tcp) {
    // Connections inherit the last two.
    switch_on(listener.number(), SOL_SOCKET, SO_REUSEADDR);
    switch_on(listener.number(), SOL_SOCKET, SO_KEEPALIVE);
    switch_on(listener.number(), IPPROTO_TCP, TCP_NODELAY);
  }
  if (bind(listener.number(), found->ai_addr, found->ai_addrlen) != 0 ||
      (is_tcp && listen(listener.number(), SOMAXCONN) != 0)) {
    throw system_failure(attempt, errno);
  }
  return listener;
}

}  // namespace setsuna
