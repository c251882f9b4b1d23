#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace setsuna {

/// The headers that say who is asking. One that was not sent is empty.
struct Credentials {
  std::string_view authorization;
  std::string_view host;
  std::string_view origin;
  std::string_view referer;
  std::string_view fetch_site;
  std::string_view user_agent;
};

/// Throws HttpRefusal unless the request has the token, and no web page made a browser send it.
void check_credentials(const Credentials& credentials, const std::optional<std::string>& token);

}  // namespace setsuna
