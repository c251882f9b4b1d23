#pragma once

#include <optional>
#include <string>

#include "setsuna/base/section.hpp"
#include "setsuna/net/endpoint.hpp"

namespace setsuna::cluster {

struct RedisSettings {
  bool operator==(const RedisSettings&) const = default;
  /// With no secret.
  [[nodiscard]] std::string name() const;

  Endpoint server{.port = 6379};
  int64_t database = 0;
  std::optional<std::string> user;
  std::optional<std::string> password;
  bool has_tls = false;
  /// A PEM file, in place of the system's.
  std::optional<std::string> authorities;
};

struct Settings {
  bool operator==(const Settings&) const = default;

  RedisSettings redis;
  /// By which others reach this node, if that is not the address that it listens on, or its host's
  /// name.
  std::optional<std::string> address;
};

/// Reads the keys of a `<cluster>`. Throws Error if it has no Redis.
Settings read_cluster_keys(const Section& section, Mistakes& mistakes);

}  // namespace setsuna::cluster
