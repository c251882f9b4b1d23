#pragma once

#include <memory>
#include <string>

#include "http_guard.hpp"
#include "setsuna/net/socket.hpp"

namespace setsuna {

/// The parts of a request that we read. A header that was not sent is empty.
struct HttpMessage {
  std::string method;
  std::string target;
  std::string content_type;
  std::string content_encoding;
  std::string transfer_encoding;
  std::string expect;
  Credentials credentials;
  std::string body;
};

/// Reads one connection's requests, each in two steps. Both throw Error for what is not HTTP or is
/// past a limit, and the connection cannot go on after that.
class HttpReader {
 public:
  explicit HttpReader(Socket& socket);
  HttpReader(const HttpReader&) = delete;
  HttpReader& operator=(const HttpReader&) = delete;
  ~HttpReader();

  /// Each returns false if the connection ends first.
  bool read_head();
  bool read_body();

  HttpMessage& message() { return message_; }
  /// Whether the request has been read to its end.
  [[nodiscard]] bool is_whole() const;
  /// Whether another request can follow it.
  [[nodiscard]] bool stays_open() const;

 private:
  class Parser;

  bool parse_more();
  bool receive_more();

  Socket& socket_;
  HttpMessage message_;
  std::unique_ptr<Parser> parser_;
  size_t head_bytes_ = 0;
  std::string buffer_;
  /// The bytes of the buffer that have come and are not yet parsed.
  size_t begin_ = 0;
  size_t end_ = 0;
};

}  // namespace setsuna
