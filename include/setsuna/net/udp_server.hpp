#pragma once

#include <string>
#include <string_view>

#include "setsuna/base/stop_flag.hpp"
#include "setsuna/net/endpoint.hpp"

namespace setsuna {

class DatagramReader {
 public:
  virtual ~DatagramReader() = default;
  /// Returns the answer, if there is one.
  virtual std::string_view take(std::string_view datagram) = 0;
  /// No more are waiting, or enough have come for a batch. The system has had no room for `lost`
  /// since the last call.
  virtual void pause(int64_t lost) = 0;
};

class UdpServer {
 public:
  /// Starts to listen. Throws Error.
  explicit UdpServer(const Endpoint& endpoint);

  /// With the port that it got.
  [[nodiscard]] const std::string& address() const { return address_; }

  /// Until `stop` is raised. Then it takes what has already come, and stops listening.
  void run(DatagramReader& reader, const StopFlag& stop);

 private:
  /// Returns whether more may be waiting.
  bool take_some(DatagramReader& reader);

  Descriptor socket_;
  std::string address_;
  uint32_t lost_ = 0;
};

}  // namespace setsuna
