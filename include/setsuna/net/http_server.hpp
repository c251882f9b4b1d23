#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "setsuna/base/error.hpp"
#include "setsuna/net/socket.hpp"

namespace setsuna {

struct HttpRequest {
  std::string_view method;
  /// Decoded.
  std::string_view path;
  /// As it was sent.
  std::string_view query;
  std::string_view content_type;
  /// After gunzip. Empty for a multipart form.
  std::string body;
  /// The names and contents of a multipart form.
  std::vector<std::pair<std::string, std::string>> parts;
};

/// Answers a request with this status, and the message as the body.
class HttpRefusal : public Error {
 public:
  HttpRefusal(int code, const Error& message) : Error(message), status(code) {}

  int status;
};

struct HttpService {
  /// The bearer token that each request must have.
  std::optional<std::string> token;
  /// Throws to refuse a method and path, before the body is read.
  std::function<void(const HttpRequest&)> admit;
  /// Returns for 200 with no body. An Error that is no HttpRefusal gives 400, or 413 if it is
  /// TooLarge.
  std::function<void(HttpRequest&)> handle;
  /// Is told of each refusal, with the client's address.
  std::function<void(const HttpRefusal&, const std::string& peer)> refused;
};

/// Speaks HTTP/1.1 on connections. It enforces the token and the limits on size, and refuses what a
/// browser sends for another site. Many threads may use it at once.
class HttpServer {
 public:
  explicit HttpServer(HttpService service);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  /// Returns when the connection should be closed.
  void serve(Socket& socket);

 private:
  class Library;
  std::unique_ptr<Library> library_;
};

}  // namespace setsuna
