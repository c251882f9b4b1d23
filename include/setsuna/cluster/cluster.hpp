#pragma once

#include <functional>
#include <memory>

#include "setsuna/cluster/node.hpp"
#include "setsuna/cluster/settings.hpp"
#include "setsuna/rollup/pool.hpp"

namespace setsuna::cluster {

/// This node's part in a cluster: a thread that talks to Redis, and tries again for as long as that
/// is away. No member waits for Redis, and any thread may call them.
class Cluster {
 public:
  struct View {
    std::string redis;
    /// Why it cannot be used, or empty.
    std::string problem;
    /// The others that were last heard of less than `longest_silence` ago.
    std::vector<Node> nodes;
    int64_t shares_stored = 0;
  };

  /// Both are called on its thread: `describe` for each heartbeat, and `wake` when a pool has news.
  struct Callbacks {
    std::function<Node()> describe;
    std::function<void()> wake;
  };

  explicit Cluster(RedisSettings settings);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  /// Tells the others that this node has gone, if that is quick.
  ~Cluster();

  void start(Callbacks callbacks);
  /// For the rollups of this name. It may outlive the cluster.
  std::shared_ptr<Pool> join(const std::string& rollup);
  [[nodiscard]] View view() const;

 private:
  class Link;
  std::unique_ptr<Link> link_;
};

}  // namespace setsuna::cluster
