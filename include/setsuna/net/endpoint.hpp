#pragma once

#include <string>

namespace setsuna {

struct Endpoint {
  [[nodiscard]] std::string text() const {
    return (host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" +
           std::to_string(port);
  }

  /// A name, or an IPv4 or IPv6 address.
  std::string host = "127.0.0.1";
  /// 0 for any free one.
  int port = 0;
};

}  // namespace setsuna
