#pragma once

#include "setsuna/aggregate/tally.hpp"

namespace setsuna {

/// The tally of an aggregate that keeps nothing for the sake of values that will leave.
template <typename Summary>
class TallyOf final : public Tally {
 public:
  void add(Value value, Instant time) override { summary_.add(value, time); }
  [[nodiscard]] Value result(std::string& /*scratch*/) const override { return summary_.result(); }
  void save(std::string& out) const override { summary_.save(out); }
  void merge(std::string_view& saved) override { summary_.merge(saved); }

 private:
  Summary summary_;
};

}  // namespace setsuna
