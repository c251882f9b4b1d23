#pragma once

#include <deque>

#include "ruled_stream.hpp"
#include "setsuna/rollup/rollup.hpp"

namespace setsuna {

/// A rollup with its card. It outlasts a reload that does not change it.
struct StandingRollup {
  StandingRollup(const Block& block, std::deque<Produce>& produce, Mistakes& mistakes)
      : fingerprint(block.fingerprint),
        rollup(
            block.rollup,
            [&produce](Batch batch, const Lineage& lineage) {
              produce.push_back({std::move(batch), lineage, false});
            },
            notice.counters().rollup, mistakes) {}

  std::string fingerprint;
  share::Notice notice;
  Rollup rollup;
};

}  // namespace setsuna
