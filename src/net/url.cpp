#include "setsuna/net/url.hpp"

#include "curl.hpp"
#include "setsuna/base/error.hpp"

namespace setsuna {

Url read_url(const std::string& text, std::string_view expected) {
  const Owned<CURLU> url(curl_url(), curl_url_cleanup);
  const CURLUcode code =
      curl_url_set(url.get(), CURLUPART_URL, text.c_str(), CURLU_NON_SUPPORT_SCHEME);
  if (code != CURLUE_OK) throw Error("{}\n  {}", expected, curl_url_strerror(code));
  const auto part = [&](CURLUPart which, unsigned flags = 0) {
    char* found = nullptr;
    curl_url_get(url.get(), which, &found, flags);
    const Owned<void> owned(found, curl_free);
    return std::string(found != nullptr ? found : "");
  };
  return {part(CURLUPART_SCHEME),
          part(CURLUPART_USER, CURLU_URLDECODE),
          part(CURLUPART_PASSWORD, CURLU_URLDECODE),
          part(CURLUPART_HOST),
          part(CURLUPART_PORT),
          part(CURLUPART_PATH),
          !part(CURLUPART_QUERY).empty()};
}

}  // namespace setsuna
