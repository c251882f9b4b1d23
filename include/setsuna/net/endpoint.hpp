#pragma once

#include <string>
#include <string_view>

namespace setsuna {

struct Endpoint {
  bool operator==(const Endpoint&) const = default;
  /// As far as that shows without looking up a name.
  [[nodiscard]] bool is_loopback() const;
  [[nodiscard]] std::string text() const {
    return (host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" +
           std::to_string(port);
  }

  /// A name, or an IPv4 or IPv6 address.
  std::string host = "127.0.0.1";
  /// 0 for any free one.
  int port = 0;
};

/// `host:port`, `[::1]:port`, or either half. Throws Error.
Endpoint read_endpoint(std::string_view text, Endpoint otherwise);

}  // namespace setsuna
