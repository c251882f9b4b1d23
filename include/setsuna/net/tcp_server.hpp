#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <string>

#include "setsuna/base/report.hpp"
#include "setsuna/base/stop_flag.hpp"
#include "setsuna/net/endpoint.hpp"
#include "setsuna/net/socket.hpp"

namespace setsuna {

/// Gives each connection a thread, so that one which is idle or stalled holds up no other.
class TcpServer {
 public:
  /// Starts to listen. Throws Error.
  TcpServer(const Endpoint& endpoint, std::optional<TlsIdentity> identity);

  /// With the port that it got: `127.0.0.1:8080` or `[::1]:8080`.
  [[nodiscard]] const std::string& address() const { return address_; }
  [[nodiscard]] int port() const { return std::stoi(address_.substr(address_.rfind(':') + 1)); }

  /// Calls `serve` for each connection until `stop` is raised. Then it lets them read what has
  /// come, interrupts them, and waits.
  void run(const std::function<void(Socket&)>& serve, const StopFlag& stop);

 private:
  void read_what_was_sent(std::unique_lock<std::mutex>& lock);
  void accept_one(const std::function<void(Socket&)>& serve);
  void serve_one(std::list<Socket>::iterator socket, const std::function<void(Socket&)>& serve);

  Descriptor listener_;
  std::string address_;
  std::optional<TlsIdentity> identity_;
  RepeatedFault faults_{"failed connections"};

  std::mutex mutex_;
  std::condition_variable one_ended_;
  std::list<Socket> sockets_;
};

}  // namespace setsuna
