#pragma once

#include <optional>
#include <string>
#include <vector>

#include "setsuna/routing/steps.hpp"

namespace setsuna {

/// What a filter has made of a batch, kept until it has finished: the sink may hand it another
/// batch, and it could not take that in the middle of one.
class Verdicts {
 public:
  void pass(Batch batch) { verdicts_.emplace_back(std::move(batch), std::nullopt); }
  void fail(Batch batch, std::string cause) {
    verdicts_.emplace_back(std::move(batch), std::move(cause));
  }

  void hand_to(FilterSink& sink) {
    for (auto& [batch, cause] : verdicts_)
      cause ? sink.fail(std::move(batch), *cause) : sink.pass(std::move(batch));
  }

 private:
  std::vector<std::pair<Batch, std::optional<std::string>>> verdicts_;
};

}  // namespace setsuna
