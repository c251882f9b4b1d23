#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

struct ssl_ctx_st;
struct ssl_st;

namespace setsuna {

/// A server's certificate and key, for TLS 1.2 and later. Any thread may use it.
class TlsIdentity {
 public:
  /// Of PEM files. Throws Error.
  TlsIdentity(const std::string& certificate_path, const std::string& key_path);

 private:
  friend class TlsSession;
  std::shared_ptr<ssl_ctx_st> context_;
};

/// The server's end of one connection. It does no input or output of its own.
class TlsSession {
 public:
  explicit TlsSession(const TlsIdentity& identity);

  /// Takes bytes from the wire.
  void feed(std::string_view bytes);
  /// Gives text that the client has sent: 0 bytes at its end, and none if more must be fed first.
  /// Throws Error.
  std::optional<size_t> read(std::span<char> buffer);
  /// Appends to `wire` what is to be sent, and `text` too once the handshake is over, which empties
  /// that.
  void write(std::string& text, std::string& wire);
  /// The next `write` says goodbye.
  void end();

 private:
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> session_;
};

}  // namespace setsuna
