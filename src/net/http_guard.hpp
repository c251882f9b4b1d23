#pragma once

#include <optional>
#include <string>

namespace setsuna {

/// The headers that say who is asking. One that was not sent is empty.
struct Credentials {
  std::string authorization;
  std::string host;
  std::string origin;
  std::string referer;
  std::string fetch_site;
  std::string user_agent;
  std::string accept_language;
};

/// Throws HttpRefusal unless the request has the token, and no web page made a browser send it.
void check_credentials(const Credentials& credentials, const std::optional<std::string>& token);

}  // namespace setsuna
