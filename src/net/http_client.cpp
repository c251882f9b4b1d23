#include "setsuna/net/http_client.hpp"

#include <curl/curl.h>

#include <cstdlib>

#include "setsuna/base/error.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

template <typename Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

std::string part_of(CURLU* url, CURLUPart which) {
  char* text = nullptr;
  curl_url_get(url, which, &text, 0);
  const Owned<void> owned(text, curl_free);
  return text != nullptr ? text : "";
}

std::string origin_of(const std::string& text) {
  const Owned<CURLU> url(curl_url(), curl_url_cleanup);
  const CURLUcode code = curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0);
  const std::string scheme = part_of(url.get(), CURLUPART_SCHEME);
  if (code != CURLUE_OK || !is_one_of(scheme, {"http", "https"})) {
    throw Error("expected a URL that starts with http:// or https://{}",
                code == CURLUE_OK ? "" : fmt::format("\n  {}", curl_url_strerror(code)));
  }
  const std::string port = part_of(url.get(), CURLUPART_PORT);
  return fmt::format("{}://{}{}{}", scheme, part_of(url.get(), CURLUPART_HOST),
                     port.empty() ? "" : ":", port);
}

size_t discard(char* /*bytes*/, size_t size, size_t count, void* /*unused*/) {
  return size * count;
}

}  // namespace

struct HttpClient::Parts {
  std::string origin;
  Owned<curl_slist> headers{nullptr, curl_slist_free_all};
  Owned<CURL> handle{curl_easy_init(), curl_easy_cleanup};
};

HttpClient::HttpClient(const std::string& url, std::string_view content_type, Duration timeout)
    : parts_(std::make_unique<Parts>(Parts{origin_of(url)})) {
  curl_slist* const headers = curl_slist_append(nullptr, "Expect:");
  parts_->headers.reset(headers);
  curl_slist_append(headers, fmt::format("Content-Type: {}", content_type).c_str());

  CURL* const handle = parts_->handle.get();
  curl_easy_setopt(handle, CURLOPT_URL, url.c_str());
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "setsuna");
  curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, long{timeout.count()});
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, discard);
  if (const char* authorities = std::getenv("SSL_CERT_FILE"))
    curl_easy_setopt(handle, CURLOPT_CAINFO, authorities);
}

HttpClient::HttpClient(HttpClient&& other) noexcept = default;
HttpClient& HttpClient::operator=(HttpClient&& other) noexcept = default;
HttpClient::~HttpClient() = default;

const std::string& HttpClient::origin() const { return parts_->origin; }

HttpClient::Reply HttpClient::post(std::string_view body) {
  using Outcome = Reply::Outcome;
  CURL* const handle = parts_->handle.get();
  curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  curl_easy_setopt(handle, CURLOPT_POSTFIELDS, body.data());
  const CURLcode code = curl_easy_perform(handle);

  long status = 0;
  curl_off_t seconds = 0;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &seconds);
  // The status is the answer, whatever then becomes of the body.
  if (status / 100 == 2) return {Outcome::taken};
  if (code != CURLE_OK) return {Outcome::try_again, curl_easy_strerror(code)};
  const bool may_pass = status >= 500 || status == 408 || status == 429;
  return {may_pass ? Outcome::try_again : Outcome::refused, fmt::format("HTTP status {}", status),
          std::chrono::seconds(std::clamp<curl_off_t>(seconds, 0, INT32_MAX))};
}

}  // namespace setsuna
