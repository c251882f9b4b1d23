#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "setsuna/base/stop_flag.hpp"

namespace setsuna {

/// Makes requests of one server, over a connection that it keeps. It follows no redirect. One
/// thread at a time.
class HttpClient {
 public:
  struct Settings {
    std::string url;
    /// Each as `Name: value`.
    std::vector<std::string> headers;
    /// For a whole request, if it is not zero. Any request fails after a minute of silence.
    Duration timeout{};
    std::optional<std::string> user;
    std::optional<std::string> password;
    /// Those two are an S3 key and its secret, for this region.
    std::optional<std::string> s3_region;
    /// A PEM file, in place of the system's.
    std::optional<std::string> authorities;
    size_t most_reply_bytes = 1UL << 20;
  };

  struct Request {
    std::string_view body;
    const char* method = "POST";
    /// It goes after the URL.
    std::string tail;
    std::vector<std::string> headers;
    const StopFlag* stop = nullptr;
  };

  struct Reply {
    [[nodiscard]] bool is_good() const { return status / 100 == 2; }

    /// 0 if there was no answer.
    long status = 0;
    /// Unless it is good. It holds nothing of the URL.
    std::string problem;
    /// How long the server asks us to wait.
    Duration retry_after{};
    /// Up to `most_reply_bytes` of it.
    std::string body;
  };

  /// Throws Error, which does not repeat the URL, unless that is one of HTTP or HTTPS.
  explicit HttpClient(Settings settings);
  HttpClient(HttpClient&& other) noexcept;
  HttpClient& operator=(HttpClient&& other) noexcept;
  ~HttpClient();

  /// The scheme, host and port: all of the URL that can be shown, as the rest may be a secret.
  [[nodiscard]] const std::string& origin() const;

  Reply send(const Request& request);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// For a part of a path or a value in a query.
std::string percent_encode(std::string_view text);

}  // namespace setsuna
