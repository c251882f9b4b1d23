#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "setsuna/base/clock.hpp"
#include "setsuna/net/endpoint.hpp"

namespace setsuna::cluster {

constexpr Duration longest_silence = std::chrono::seconds(10);

/// What a daemon tells the others about itself.
struct Node {
  /// A source of the type alisa.
  struct Worker {
    std::string address;
    int udp_port;
    int http_port;
  };

  /// It stays with the state folder.
  std::string id;
  std::string host;
  Instant started;
  std::optional<Endpoint> admin;
  std::vector<Worker> workers;
  /// By the name of each rollup, its zone's offsets. Nodes must agree on those.
  std::map<std::string, std::string> calendars;
  /// That it has accepted.
  int64_t records = 0;

  /// Since its last heartbeat.
  Duration silence{};
};

}  // namespace setsuna::cluster
