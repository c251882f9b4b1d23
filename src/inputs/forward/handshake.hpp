#pragma once

#include <string>
#include <string_view>

#include "setsuna/formats/msgpack.hpp"

namespace setsuna {

/// The server's part in Forward's proof that both ends know a shared key.
class Handshake {
 public:
  Handshake(std::string_view shared_key, std::string_view own_name);

  void append_helo(std::string& out) const;
  /// Answers the client's first message. Throws Error, after answering, unless that proves the key.
  void answer_ping(msgpack::Reader message, std::string& out) const;

 private:
  std::string_view shared_key_;
  std::string_view own_name_;
  std::string nonce_;
};

}  // namespace setsuna
