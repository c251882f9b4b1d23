#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "setsuna/base/clock.hpp"

namespace setsuna {

/// Where the nodes of a cluster put their shares of one rollup's totals, and take turns at making
/// rows of them. It does not know what its texts mean. Engine thread only, and only `catch_up`
/// waits.
///
/// It may lose anything, and then asks for all shares again.
class Pool {
 public:
  /// All that one author has counted for a row. A higher version replaces a lower one.
  struct Share {
    std::string row;
    int64_t version;
    std::string totals;
  };

  struct Offer {
    std::string task;
    std::string author;
    std::vector<Share> shares;
    /// Until a row that this changes can be claimed.
    Duration delay;
    /// That also holds for a row that was due sooner.
    bool postpones;
    /// For how long the rows are kept. Zero is for good.
    Duration life;
    /// The shares should be there already.
    bool is_repeat = false;
  };

  /// Rows that have changed, with all their shares. No other node gets them until the claim is
  /// released, or has been held for too long.
  struct Claim {
    struct Row {
      std::string task;
      std::string row;
      /// In the order of their authors.
      std::vector<std::string> shares;
    };

    std::vector<Row> rows;
  };

  /// What all nodes are to know about a task. The highest version counts.
  struct Decision {
    bool operator==(const Decision&) const = default;

    int64_t version;
    std::string text;
  };
  /// By the keys of tasks.
  using Decisions = std::map<std::string, Decision>;

  struct News {
    std::optional<Claim> claim;
    /// All, if any has changed.
    std::optional<Decisions> decisions;
    bool wants_all_shares = false;
  };

  virtual ~Pool() = default;

  virtual void offer(std::vector<Offer> offers) = 0;
  /// Whether it is still storing earlier ones. When it has done so, it has news.
  [[nodiscard]] virtual bool is_busy() const = 0;
  virtual void decide(const std::string& task, Decision decision) = 0;
  /// Whose rows to claim, until it next wants all shares.
  virtual void set_tasks(std::vector<std::string> tasks) = 0;
  /// The claim that has been taken. There is no other until then.
  virtual void release() = 0;

  [[nodiscard]] virtual bool has_news() const = 0;
  virtual News take_news() = 0;

  /// Waits until it has done all that it was asked, and has looked for rows that are due within
  /// `horizon`. Returns false if it cannot, by a time on the steady clock.
  virtual bool catch_up(Duration horizon, Duration deadline) = 0;
};

}  // namespace setsuna
