#pragma once

#include <set>

#include "redis.hpp"
#include "setsuna/rollup/pool.hpp"

/// All that the cluster keeps in Redis, and the scripts that change it. Each is atomic, is safe to
/// repeat, and goes by Redis's clock. docs/architecture.md lists the keys.
namespace setsuna::cluster {

struct Heartbeat {
  struct Node {
    std::string id;
    Duration silence;
    std::string text;
  };

  /// What this node had said before, if Redis still has that.
  std::string last_text;
  std::vector<Node> nodes;
};
Heartbeat beat(Redis& redis, const std::string& node, const std::string& text);
void leave(Redis& redis, const std::string& node);

/// How many shares have changed, and how many Redis has in a later version than was offered.
struct Stored {
  int64_t changed = 0;
  int64_t outdated = 0;
};
Stored store(Redis& redis, const std::string& rollup, const std::vector<Pool::Offer>& offers);

struct Lease {
  Pool::Claim claim;
  // What `release` needs: the tasks of its rows, and the time at which it ends, which no other has.
  // That is empty if no row may be claimed at present.
  std::set<std::string> tasks;
  std::string end;
};
/// With a horizon, it also takes rows that are due within that, and does not wait for nodes that
/// are repeating their shares.
Lease claim(Redis& redis, const std::string& rollup, const std::vector<std::string>& tasks,
            std::optional<Duration> horizon);
void release(Redis& redis, const std::string& rollup, const Lease& lease);

/// Adds ours. Gives all, unless they have not changed since `edition`, which it brings up to date.
std::optional<Pool::Decisions> exchange_decisions(Redis& redis, const std::string& rollup,
                                                  const Pool::Decisions& ours,
                                                  std::string& edition);

}  // namespace setsuna::cluster
