#pragma once

#include "ledger.hpp"
#include "standing_rollup.hpp"

namespace setsuna {

/// Opens, wakes and closes rollups, in step with the ledger's commits.
class RollupKeeper {
 public:
  using Rollups = std::vector<std::shared_ptr<StandingRollup>>;
  using JoinPool = std::function<std::shared_ptr<Pool>(const std::string&)>;

  /// `route_rows` routes what the rollups have sent.
  RollupKeeper(Ledger& ledger, std::function<void()> route_rows)
      : ledger_(ledger), route_rows_(std::move(route_rows)) {}

  void set_pools(JoinPool join_pool) { join_pool_ = std::move(join_pool); }

  /// Those that are not open yet.
  void open(const Rollups& rollups, Instant now);
  /// Those that are due, which none is before the clock has started.
  void wake(const Rollups& rollups, std::optional<Instant> now);
  /// Those that are not among the `next`, which is null at the exit.
  void close(const Rollups& rollups, const Rollups* next, Instant now);

 private:
  void settle(Rollup& rollup);

  Ledger& ledger_;
  std::function<void()> route_rows_;
  JoinPool join_pool_;
};

}  // namespace setsuna
