#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <string>

#include "setsuna/base/report.hpp"
#include "setsuna/base/stop_flag.hpp"
#include "setsuna/net/socket.hpp"

namespace setsuna {

struct Endpoint {
  /// A name, or an IPv4 or IPv6 address.
  std::string host = "127.0.0.1";
  /// 0 for any free one.
  int port = 0;
};

/// Gives each connection a thread, so that one which is idle or stalled holds up no other.
class TcpServer {
 public:
  /// Starts to listen. Throws Error.
  explicit TcpServer(const Endpoint& endpoint);

  /// With the port that it got: `127.0.0.1:8080` or `[::1]:8080`.
  [[nodiscard]] const std::string& address() const { return address_; }
  [[nodiscard]] bool is_loopback() const {
    return address_.starts_with("127.") || address_.starts_with("[::1]");
  }

  /// Calls `serve` for each connection until `stop` is raised. Then it interrupts them, and waits.
  void run(const std::function<void(Socket&)>& serve, const StopFlag& stop);

 private:
  void accept_one(const std::function<void(Socket&)>& serve);
  void serve_one(std::list<Socket>::iterator socket, const std::function<void(Socket&)>& serve);

  Descriptor listener_;
  std::string address_;
  RepeatedFault faults_{"failed connections"};

  std::mutex mutex_;
  std::condition_variable one_ended_;
  std::list<Socket> sockets_;
};

}  // namespace setsuna
