#pragma once

#include <mutex>

#include "redis.hpp"
#include "setsuna/base/random_id.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/cluster/node.hpp"

namespace setsuna::cluster {

/// This node's heartbeat, and what it has heard of the others. One thread talks to Redis.
class Roster {
 public:
  /// Returns false if Redis has lost the last one, and so may have lost anything. Throws Error.
  bool beat(Redis& redis, const Node& self);
  void leave(Redis& redis) const;

  /// Any thread may ask.
  [[nodiscard]] std::vector<Node> others() const;

 private:
  void compare_calendars(const Node& self, const std::vector<Node>& others);

  std::string id_;
  /// It tells this process's heartbeats from those of another with the same id.
  const std::string run_ = random_id();
  int64_t beats_ = 0;
  std::string last_text_;
  int64_t last_foreign_beat_ = INT32_MIN;
  RepeatedFault twins_{"heartbeats of a twin"};
  Outages disagreements_{"disagreements on calendars"};

  mutable std::mutex mutex_;
  std::vector<Node> others_;
  /// On the steady clock.
  Duration heard_at_{};
};

}  // namespace setsuna::cluster
