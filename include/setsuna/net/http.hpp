#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "setsuna/base/error.hpp"
#include "setsuna/net/socket.hpp"

namespace setsuna {

struct HttpRequest {
  std::string_view method;
  // These two are as they were sent, not decoded.
  std::string_view path;
  std::string_view query;
  std::string_view content_type;
  std::string_view host;
};

struct HttpReply {
  /// Empty if there is no body.
  std::string_view content_type;
  std::string body;
  /// Each has a line end before it.
  std::string_view headers;
};

/// Answers a request with this status, and the message as the body.
class HttpRefusal : public Error {
 public:
  HttpRefusal(int code, const Error& message) : Error(message), status(code) {}

  int status;
};

/// What a server does with requests. Many threads call it at once.
///
/// It refuses by throwing. An Error that is no HttpRefusal gives 400, or 413 if it is TooLarge.
class HttpService {
 public:
  virtual ~HttpService() = default;

  /// Whether it needs no token, and may come by a link from another site.
  [[nodiscard]] virtual bool is_public(const HttpRequest& /*request*/) const { return false; }
  /// Judges a request before its body is read.
  virtual void admit(const HttpRequest& request) const = 0;
  /// Returns for 200. `body` has been through gunzip.
  virtual HttpReply handle(const HttpRequest& request, std::string& body) = 0;
  /// Is told of each refusal.
  virtual void refused(const HttpRefusal& refusal, const std::string& peer) = 0;
};

/// Speaks HTTP/1.1 on a connection until that should be closed. It enforces the bearer token and
/// the limits on size, and refuses what a browser sends for another site.
void serve_http(Socket& socket, HttpService& service, const std::optional<std::string>& token);

}  // namespace setsuna
