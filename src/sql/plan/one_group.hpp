#pragma once

#include "sought_key.hpp"
#include "totals.hpp"

namespace setsuna::sql {

/// The totals of the one key that a block asks for, or with no key those of all its rows.
class OneGroup final : public State {
 public:
  /// The calls' blocks have the same key.
  OneGroup(Workspace& workspace, const std::vector<Call>& calls)
      : totals_(workspace, calls, calls[0].block.key().of_row),
        key_(workspace, calls[0].block.key().sought),
        group_(totals_.only_group()) {}

  void advance(const Moment& moment) override {
    totals_.advance(moment);
    settle();
  }
  bool seek(const Moment& moment) override {
    return key_.size() == 0 || key_.find(totals_.groups(), moment, group_);
  }
  void expire() override {
    totals_.expire();
    settle();
  }

  /// After a seek.
  [[nodiscard]] Value result(size_t number) const { return totals_.result(group_, number); }

 private:
  void settle() {
    totals_.settle([](const auto& /*group*/) {});
  }

  Totals totals_;
  SoughtKey key_;
  const Totals::Group* group_;
};

}  // namespace setsuna::sql
