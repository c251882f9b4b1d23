#pragma once

#include <string>
#include <string_view>

namespace setsuna {

/// A part that it does not have is empty.
struct Url {
  [[nodiscard]] std::string authority() const { return port.empty() ? host : host + ":" + port; }

  /// In lower case.
  std::string scheme;
  // These two are decoded.
  std::string user;
  std::string password;
  /// With the brackets of IPv6.
  std::string host;
  std::string port;
  std::string path;
  bool has_query;
};

/// Of any scheme. Throws Error, which does not repeat the text, with `expected` in front.
Url read_url(const std::string& text, std::string_view expected);

}  // namespace setsuna
