#pragma once

#include <set>
#include <string>

#include "setsuna/base/counters.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/routing/bus.hpp"

namespace setsuna {

/// Takes batches through buses, and accounts for those that come to nothing. Engine thread only.
class Router {
 public:
  explicit Router(RoutingCounters& counters) : counters_(counters) {}

  /// Where bad records go, if anywhere.
  void set_error_label(Bus* label) { error_label_ = label; }

  /// Sends a batch from outside through `first`, and what nothing there takes through `then`.
  void send(Batch batch, Bus& first, Bus& then);
  /// Sends one that we have made. If it `is_used` already, it is no news that nothing takes it.
  void send(Batch batch, Bus& bus, const Lineage& lineage, bool is_used);

  /// Reports the totals.
  void summarize() const;

 private:
  struct Frame;
  struct Trip;
  class Passage;

  void send_bad(Batch batch, const Lineage& lineage);
  void go_on(Batch batch, Frame frame, Trip trip);
  void jump(Batch batch, Bus& label, const Bus::Step& step, Trip trip);
  bool offer(const Batch& batch, Keeper& keeper, const Bus::Step& step, const Lineage& lineage);
  void cut_loop(const Batch& batch, const Bus::Step& step, std::string_view why);
  void note_unused(const Batch& batch);

  RoutingCounters& counters_;
  Bus* error_label_ = nullptr;
  std::set<std::string> unused_tags_;
  RepeatedFault unused_{"tags that nothing used"};
  RepeatedFault loops_{"loops cut"};
  RepeatedFault failures_{"failures of filters"};
};

}  // namespace setsuna
