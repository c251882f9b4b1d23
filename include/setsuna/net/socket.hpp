#pragma once

#include <atomic>
#include <span>
#include <string>
#include <string_view>

#include "setsuna/base/descriptor.hpp"
#include "setsuna/net/allowance.hpp"
#include "setsuna/net/tls.hpp"

namespace setsuna {

/// One client's connection, used by one thread that blocks on it.
class Socket {
 public:
  /// With an identity, it speaks TLS.
  Socket(Descriptor descriptor, std::string peer, const std::optional<TlsIdentity>& identity)
      : descriptor_(std::move(descriptor)), peer_(std::move(peer)), tls_(identity) {}

  /// Its address and port.
  [[nodiscard]] const std::string& peer() const { return peer_; }

  /// What is appended here is sent at the next `receive` or `close`.
  std::string& replies() { return tls_ ? plain_replies_ : replies_; }

  /// Waits for bytes, sending replies meanwhile. Returns 0 at the end, or once it is interrupted.
  /// Throws Error if TLS fails, or if the client stalls in a large message.
  size_t receive(std::span<char> buffer);
  /// Its reader keeps so many bytes of a message that is not whole yet. Throws Overloaded.
  void hold(size_t bytes) { for_message_.hold(bytes); }
  /// Whether the client has then sent something, or has closed.
  [[nodiscard]] bool has_bytes_within(int milliseconds) const;

  /// Sends the last replies. It gives up on a client that does not take them.
  void close();

  // Any thread may call these three.
  [[nodiscard]] bool has_unread_bytes() const;
  void interrupt();
  [[nodiscard]] bool is_interrupted() const { return interrupted_; }

 private:
  size_t receive_raw(std::span<char> buffer);
  /// Sends what it can without waiting. Returns false if the client has gone.
  bool send_some();
  [[nodiscard]] size_t unsent() const { return replies_.size() - sent_; }

  Descriptor descriptor_;
  std::string peer_;
  std::optional<TlsSession> tls_;
  std::string plain_replies_;
  /// As they go on the wire.
  std::string replies_;
  size_t sent_ = 0;
  Allowance for_message_;
  Allowance for_replies_;
  std::atomic<bool> interrupted_ = false;
};

}  // namespace setsuna
