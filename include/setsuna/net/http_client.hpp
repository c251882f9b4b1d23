#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "setsuna/base/clock.hpp"

namespace setsuna {

/// Posts to one URL, over a connection that it keeps. It follows no redirect. One thread at a time.
class HttpClient {
 public:
  struct Reply {
    enum class Outcome { taken, try_again, refused };

    Outcome outcome;
    /// Unless it was taken. It holds nothing of the URL.
    std::string problem;
    /// How long the server asks us to wait.
    Duration retry_after{};
  };

  /// Throws Error, which does not repeat the URL, unless that is one of HTTP or HTTPS.
  HttpClient(const std::string& url, std::string_view content_type, Duration timeout);
  HttpClient(HttpClient&& other) noexcept;
  HttpClient& operator=(HttpClient&& other) noexcept;
  ~HttpClient();

  /// The scheme, host and port: all of the URL that can be shown, as the rest may be a secret.
  [[nodiscard]] const std::string& origin() const;

  Reply post(std::string_view body);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace setsuna
