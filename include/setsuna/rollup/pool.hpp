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
  /// All that one author has counted for a group. A higher version replaces a lower one.
  struct Share {
    std::string group;
    int64_t version;
    std::string totals;
  };

  /// Shares of one bucket. A bucket and a group make a row.
  struct Offer {
    enum class Kind {
      fresh,
      /// The shares should be there already.
      repeat,
      /// The same, and their rows have been sent. They are due only if the bucket has had other
      /// news.
      old_repeat
    };
    enum class Timing {
      /// A row that it changes is due after the delay, or sooner if it was so.
      at_the_latest,
      /// The same, or later.
      at_the_earliest,
      /// All of the task's rows that wait are due at once.
      all_now
    };

    std::string task;
    std::string author;
    std::string bucket;
    std::vector<Share> shares;
    Kind kind = Kind::fresh;
    Timing timing = Timing::at_the_latest;
    Duration delay{};
    /// For how long the bucket is kept at least. Zero is for good.
    Duration life{};
  };

  /// Rows that have changed, with all their shares. No other node gets them until the claim is
  /// released, or has been held for too long.
  struct Claim {
    struct Row {
      std::string task;
      std::string bucket;
      std::string group;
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
  /// Whether it has stored all that it was offered, and has last found no row due.
  [[nodiscard]] virtual bool is_settled() const = 0;
  virtual void decide(const std::string& task, Decision decision) = 0;
  /// Whose rows to claim, until it next wants all shares.
  virtual void set_tasks(std::vector<std::string> tasks) = 0;
  /// The claim that has been taken. There is no other until then. Unless it `is_done`, its rows
  /// go to another node in time.
  virtual void release(bool is_done) = 0;

  [[nodiscard]] virtual bool has_news() const = 0;
  virtual News take_news() = 0;

  /// Waits until it has done all that it was asked, and has looked for rows that are due within
  /// `horizon` from then on. Returns false if it cannot, by a time on the steady clock.
  virtual bool catch_up(std::optional<Duration> horizon, Duration deadline) = 0;
};

}  // namespace setsuna
