#pragma once

#include <curl/curl.h>

#include <cstdlib>
#include <memory>
#include <optional>
#include <string>

#include "setsuna/base/stop_flag.hpp"

namespace setsuna {

template <typename Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

/// A handle that trusts the `authorities` of that file, or else the system's.
inline Owned<CURL> make_curl(const std::optional<std::string>& authorities) {
  Owned<CURL> handle(curl_easy_init(), curl_easy_cleanup);
  curl_easy_setopt(handle.get(), CURLOPT_NOSIGNAL, 1L);
  if (const char* file = authorities ? authorities->c_str() : std::getenv("SSL_CERT_FILE"))
    curl_easy_setopt(handle.get(), CURLOPT_CAINFO, file);
  return handle;
}

/// Gives up within a second once `stop`, which may be null, is raised.
inline CURLcode perform(CURL* handle, const StopFlag* stop) {
  const curl_xferinfo_callback is_stopped = [](void* flag, curl_off_t, curl_off_t, curl_off_t,
                                               curl_off_t) {
    return static_cast<const StopFlag*>(flag)->is_raised() ? 1 : 0;
  };
  curl_easy_setopt(handle, CURLOPT_NOPROGRESS, stop == nullptr ? 1L : 0L);
  curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, is_stopped);
  curl_easy_setopt(handle, CURLOPT_XFERINFODATA, stop);
  const CURLcode code = curl_easy_perform(handle);
  curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 1L);
  return code;
}

}  // namespace setsuna
