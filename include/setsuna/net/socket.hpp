#pragma once

#include <atomic>
#include <span>
#include <string>
#include <string_view>

#include "setsuna/base/descriptor.hpp"

namespace setsuna {

/// One client's connection, used by one thread that blocks on it.
class Socket {
 public:
  Socket(Descriptor descriptor, std::string peer)
      : descriptor_(std::move(descriptor)), peer_(std::move(peer)) {}

  /// Its address and port.
  [[nodiscard]] const std::string& peer() const { return peer_; }

  /// What is appended here is sent at the next `receive` or `close`.
  std::string& replies() { return replies_; }

  /// Waits for bytes, sending replies meanwhile. Returns 0 at the end, or once it is interrupted.
  size_t receive(std::span<char> buffer);

  /// Sends the last replies. It gives up on a client that does not take them.
  void close();

  /// Any thread may call it.
  void interrupt();

 private:
  /// Sends what it can without waiting. Returns false if the client has gone.
  bool send_some();
  [[nodiscard]] size_t unsent() const { return replies_.size() - sent_; }

  Descriptor descriptor_;
  std::string peer_;
  std::string replies_;
  size_t sent_ = 0;
  std::atomic<bool> interrupted_ = false;
};

}  // namespace setsuna
