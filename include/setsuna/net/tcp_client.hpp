#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "setsuna/base/stop_flag.hpp"
#include "setsuna/net/endpoint.hpp"

namespace setsuna {

/// A connection to a server. Each member throws Error if it fails, if the server is silent for
/// too long, or once `stop` is raised.
class TcpClient {
 public:
  struct Tls {
    /// A PEM file, in place of the system's.
    std::optional<std::string> authorities;
  };

  TcpClient(const Endpoint& server, const std::optional<Tls>& tls, const StopFlag& stop);

  /// Whether it is open, with nothing to read.
  bool is_idle();
  void send(std::string_view bytes, Duration patience);
  /// Appends one byte or more.
  void receive(std::string& bytes, Duration patience);

 private:
  void wait(int16_t event, Duration patience) const;

  std::unique_ptr<void, void (*)(void*)> handle_;
  int socket_ = -1;
  const StopFlag& stop_;
};

}  // namespace setsuna
