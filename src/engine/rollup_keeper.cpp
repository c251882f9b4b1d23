#include "rollup_keeper.hpp"

#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

Rollup::Sequel sequel_of(const Rollup& rollup, const RollupKeeper::Rollups* next) {
  if (next == nullptr) return Rollup::Sequel::exit;
  const auto has_its_name = [&](const auto& each) { return each->rollup.name() == rollup.name(); };
  return std::ranges::any_of(*next, has_its_name) ? Rollup::Sequel::successor
                                                  : Rollup::Sequel::nothing;
}

}  // namespace

void RollupKeeper::open(const Rollups& rollups, Instant now) {
  for (const auto& each : rollups) {
    Rollup& rollup = each->rollup;
    if (rollup.is_open()) continue;
    if (ledger_.store().is_open()) {
      rollup.open(ledger_.store(), ledger_.log(rollup.name()),
                  join_pool_ ? join_pool_(lower_ascii(rollup.settings().name)) : nullptr, now);
    } else {
      rollup.open(now);
    }
  }
}

void RollupKeeper::wake(const Rollups& rollups, std::optional<Instant> now) {
  for (const auto& each : rollups) {
    if (now && each->rollup.due() <= *now) {
      each->rollup.wake(*now);
      route_rows_();
    }
    settle(each->rollup);
  }
}

// One may count the rows of another, so it goes on until none has sent any.
void RollupKeeper::close(const Rollups& rollups, const Rollups* next, Instant now) {
  for (bool has_sent = true; std::exchange(has_sent, false);) {
    for (const auto& each : rollups) {
      if (next != nullptr && std::ranges::count(*next, each) > 0) continue;
      has_sent = each->rollup.close(now, sequel_of(each->rollup, next)) || has_sent;
      route_rows_();
      settle(each->rollup);
    }
  }
}

/// Nothing goes to a pool before it has been committed.
void RollupKeeper::settle(Rollup& rollup) {
  if (!rollup.has_pool()) return;
  if (rollup.awaits_commit() && !ledger_.has_failed()) {
    route_rows_();
    if (ledger_.save_now()) rollup.committed();
  }
  rollup.set_room(!ledger_.is_full());
}

}  // namespace setsuna
