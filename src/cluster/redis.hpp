#pragma once

#include <memory>
#include <vector>

#include "setsuna/cluster/settings.hpp"
#include "setsuna/net/tcp_client.hpp"

struct redisReader;

namespace setsuna::cluster {

/// A connection to a server that the cluster can rely on. Each member throws Error, after which it
/// is of no more use.
class Redis {
 public:
  using Command = std::vector<std::string>;
  /// A reply that is not an array is one text, a number is its digits, and nil is empty.
  using Reply = std::vector<std::string>;

  Redis(const RedisSettings& settings, const StopFlag& stop);

  Reply ask(const Command& command) { return std::move(ask_all({command}).front()); }
  /// In one round trip.
  std::vector<Reply> ask_all(const std::vector<Command>& commands);

 private:
  Reply receive();
  void check_arrangement();

  TcpClient connection_;
  std::unique_ptr<redisReader, void (*)(redisReader*)> reader_;
};

}  // namespace setsuna::cluster
