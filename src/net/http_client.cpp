#include "setsuna/net/http_client.hpp"

#include "curl.hpp"
#include "setsuna/base/error.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/net/url.hpp"

namespace setsuna {
namespace {

std::string origin_of(const std::string& text) {
  constexpr std::string_view expected = "expected a URL that starts with http:// or https://";
  const Url url = read_url(text, expected);
  if (!is_one_of(url.scheme, {"http", "https"})) throw Error("{}", expected);
  return fmt::format("{}://{}", url.scheme, url.authority());
}

struct KeptBody {
  std::string& text;
  size_t most_bytes;
};

size_t keep_start(char* bytes, size_t size, size_t count, void* body) {
  const auto& [text, most_bytes] = *static_cast<KeptBody*>(body);
  text.append(bytes, std::min(size * count, most_bytes - text.size()));
  return size * count;
}

}  // namespace

struct HttpClient::Parts {
  std::string origin;
  Settings settings;
  Owned<CURL> handle = make_curl(settings.authorities);
};

HttpClient::HttpClient(Settings settings)
    : parts_(std::make_unique<Parts>(Parts{origin_of(settings.url), std::move(settings)})) {
  constexpr long silent_seconds = 60;
  constexpr long connect_seconds = 10;
  const Settings& own = parts_->settings;
  CURL* const handle = parts_->handle.get();
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "setsuna");
  curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, long{own.timeout.count()});
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, connect_seconds);
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, silent_seconds);
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, keep_start);
  if (own.user) curl_easy_setopt(handle, CURLOPT_USERNAME, own.user->c_str());
  if (own.password) curl_easy_setopt(handle, CURLOPT_PASSWORD, own.password->c_str());
  if (own.s3_region)
    curl_easy_setopt(handle, CURLOPT_AWS_SIGV4,
                     fmt::format("aws:amz:{}:s3", *own.s3_region).c_str());
}

HttpClient::HttpClient(HttpClient&& other) noexcept = default;
HttpClient& HttpClient::operator=(HttpClient&& other) noexcept = default;
HttpClient::~HttpClient() = default;

const std::string& HttpClient::origin() const { return parts_->origin; }

HttpClient::Reply HttpClient::send(const Request& request) {
  // Otherwise it would wait to be asked for a large body. A signature would cover this header,
  // though it is not sent.
  const Owned<curl_slist> headers(
      curl_slist_append(nullptr, parts_->settings.s3_region ? "Accept: */*" : "Expect:"),
      curl_slist_free_all);
  for (const auto* lines : {&std::as_const(parts_->settings.headers), &request.headers}) {
    for (const std::string& line : *lines) curl_slist_append(headers.get(), line.c_str());
  }
  Reply reply;
  CURL* const handle = parts_->handle.get();
  curl_easy_setopt(handle, CURLOPT_URL, (parts_->settings.url + request.tail).c_str());
  curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request.method);
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE,
                   static_cast<curl_off_t>(request.body.size()));
  curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request.body.data());
  KeptBody kept{reply.body, parts_->settings.most_reply_bytes};
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &kept);
  const CURLcode code = perform(handle, request.stop);

  curl_off_t seconds = 0;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &reply.status);
  curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &seconds);
  reply.retry_after = std::chrono::seconds(std::clamp<curl_off_t>(seconds, 0, INT32_MAX));
  // A final status is the answer, whatever then becomes of the body.
  if (reply.status < 200) reply.status = 0;
  if (!reply.is_good())
    reply.problem =
        reply.status == 0 ? curl_easy_strerror(code) : fmt::format("HTTP status {}", reply.status);
  return reply;
}

std::string percent_encode(std::string_view text) {
  const Owned<void> encoded(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())),
                            curl_free);
  return static_cast<const char*>(encoded.get());
}

}  // namespace setsuna
