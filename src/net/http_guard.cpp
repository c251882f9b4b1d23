#include "http_guard.hpp"

#include "setsuna/base/text.hpp"
#include "setsuna/net/digest.hpp"
#include "setsuna/net/http.hpp"

namespace setsuna {
namespace {

bool has_token(std::string_view authorization, std::string_view token) {
  constexpr std::string_view scheme = "bearer ";
  if (lower_ascii(authorization.substr(0, scheme.size())) != scheme) return false;
  return is_same_secret(trim(authorization.substr(scheme.size())), token);
}

/// Whether a URL is of the site that the request is addressed to.
bool is_own(std::string_view url, std::string_view host) {
  const size_t scheme_end = url.find("://");
  if (scheme_end == std::string_view::npos) return false;
  url.remove_prefix(scheme_end + 3);
  return url.substr(0, url.find('/')) == host;
}

/// A site can point its own name at this machine, and then passes for ours. It cannot do that with
/// an address, or with localhost.
bool could_be_any_site(std::string_view host) {
  const std::string_view name = host.substr(0, host.find(':'));
  return !host.starts_with('[') && name != "localhost" &&
         name.find_first_not_of("0123456789.") != std::string_view::npos;
}

}  // namespace

void check_credentials(const Credentials& credentials, const std::optional<std::string>& token) {
  const auto& [authorization, host, origin, referer, fetch_site, user_agent, accept_language] =
      credentials;
  if (token && !has_token(authorization, *token)) {
    throw HttpRefusal(
        401, Error("the token is missing or wrong; send the header Authorization: Bearer TOKEN"));
  }
  if ((!fetch_site.empty() && fetch_site != "none" && fetch_site != "same-origin") ||
      (!origin.empty() && !is_own(origin, host)) || (!referer.empty() && !is_own(referer, host))) {
    throw HttpRefusal(403, Error("a browser sent this request for another site"));
  }
  // To a plain-HTTP address other than loopback, a page can make a browser send none of those
  // three.
  const bool gives_no_site = fetch_site.empty() && origin.empty() && referer.empty();
  if (!token && gives_no_site && user_agent.starts_with("Mozilla/") && !accept_language.empty()) {
    throw HttpRefusal(403, Error("a browser sent this request, and does not say for which site"));
  }
  const bool from_browser =
      !origin.empty() || !referer.empty() || user_agent.starts_with("Mozilla/");
  if (!token && from_browser && could_be_any_site(host)) {
    throw HttpRefusal(403, Error("without --token, a browser must use this server's address or "
                                 "localhost, as {} could be another site",
                                 excerpt(host)));
  }
}

}  // namespace setsuna
