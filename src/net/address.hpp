#pragma once

#include <sys/socket.h>

#include <string>

#include "setsuna/base/descriptor.hpp"
#include "setsuna/net/endpoint.hpp"

namespace setsuna {

/// Room for an address of any family.
struct Address {
  static Address of(const Descriptor& socket);

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  /// `127.0.0.1:8080` or `[::1]:8080`.
  std::string text();

  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
};

/// A socket that does not block, of the `type` SOCK_STREAM or SOCK_DGRAM. Throws Error.
Descriptor listen_on(const Endpoint& endpoint, int type);

}  // namespace setsuna
