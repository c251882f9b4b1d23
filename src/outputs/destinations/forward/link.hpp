#pragma once

#include <span>

#include "setsuna/formats/msgpack.hpp"
#include "setsuna/net/tcp_client.hpp"

namespace setsuna {

struct ForwardMessage {
  std::string id;
  std::string bytes;
};

/// A client's connection to a Forward server. All of it throws Error, after which it is of no use.
class ForwardLink {
 public:
  struct Settings {
    Endpoint server{.port = 24224};
    std::optional<TcpClient::Tls> tls;
    std::optional<std::string> shared_key;
    std::string own_name;
  };

  ForwardLink(const Settings& settings, const StopFlag& stop);

  /// False if the server has closed it meanwhile.
  [[nodiscard]] bool is_idle() { return client_.is_idle(); }
  /// Takes each message off the front once it has been acknowledged.
  void send(std::span<const ForwardMessage>& messages);

 private:
  void prove_key(const Settings& settings);
  /// Its texts and booleans in order, however they are nested.
  std::vector<std::string> receive(Duration patience);

  TcpClient client_;
  msgpack::Framer framer_;
  std::string received_;
};

}  // namespace setsuna
