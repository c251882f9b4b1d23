#include "setsuna/cluster/settings.hpp"

#include <array>

#include "setsuna/base/text.hpp"
#include "setsuna/net/url.hpp"

namespace setsuna::cluster {
namespace {

struct Keys {
  std::optional<RedisSettings> redis;
  std::optional<std::string> user;
  std::optional<std::string> password;
  std::optional<std::string> authorities;
  std::optional<std::string> address;
};

using Key = Option<Keys>;
using Text = std::string_view;

/// No message repeats it, as it may hold a password.
void set_redis(Keys& keys, Text text) {
  const std::string scheme = lower_ascii(text.substr(0, text.find(':')));
  const Text servers = text.substr(text.rfind('@') + 1);
  if (scheme.find("sentinel") != Text::npos)
    throw Error("Redis Sentinel is not supported; name the primary, or an address that follows it");
  if (scheme.find("cluster") != Text::npos || servers.find(',') != Text::npos)
    throw Error("Redis Cluster is not supported; name one server");
  if (scheme.find("unix") != Text::npos || scheme.find("socket") != Text::npos ||
      text.starts_with('/'))
    throw Error("a Unix socket is not supported; name a host");
  constexpr Text expected =
      "expected redis://[USER:PASSWORD@]HOST[:PORT][/DATABASE], or rediss:// for TLS\n  the key "
      "password takes one that has such signs as @ or /";
  const Url url = read_url(std::string(trim(text)), expected);
  if (!is_one_of(scheme, {"redis", "rediss", "valkey", "valkeys"}) ||
      url.path.find('@') != Text::npos)
    throw Error("{}", expected);
  if (url.has_query) throw Error("the URL takes no options");

  RedisSettings& redis = keys.redis.emplace();
  redis.server = read_endpoint(url.authority(), redis.server);
  redis.has_tls = is_one_of(scheme, {"rediss", "valkeys"});
  if (!url.user.empty()) redis.user = url.user;
  if (!url.password.empty()) redis.password = url.password;
  if (url.path.size() > 1)
    redis.database =
        at_place("its database", [&] { return parse_integer(url.path.substr(1), 0, INT32_MAX); });
}

// clang-format off
constexpr std::array cluster_keys{
    Key{"redis", "URL", "", set_redis},
    Key{"username", "NAME", "", [](Keys& k, Text name) { k.user = name; }},
    Key{"password", "SECRET", "", [](Keys& k, Text secret) { k.password = secret; }},
    Key{"ca_path", "FILE", "", [](Keys& k, Text path) { k.authorities = path; }},
    Key{"address", "HOST", "", [](Keys& k, Text host) { k.address = parse_text(host); }}};
// clang-format on

}  // namespace

std::string RedisSettings::name() const {
  return fmt::format("Redis {}/{}", server.text(), database);
}

Settings read_cluster_keys(const Section& section, Mistakes& mistakes) {
  Keys keys;
  read_keys(section, cluster_keys, keys, mistakes);
  RedisSettings redis = needed(keys.redis, "redis");
  if (keys.user) redis.user = keys.user;
  if (keys.password) redis.password = keys.password;
  if (redis.user && !redis.password)
    throw Error(
        "it has a user and no password\n  a password alone goes after a colon: "
        "redis://:PASSWORD@HOST");
  redis.authorities = keys.authorities;
  return {std::move(redis), keys.address};
}

}  // namespace setsuna::cluster
