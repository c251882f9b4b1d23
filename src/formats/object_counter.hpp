#pragma once

#include "setsuna/formats/collector.hpp"

namespace setsuna {

/// Counts the records of a body, and leaves out the first `skip`.
struct ObjectCounter {
  void end_record(Collector& records) {
    if (records.has_members() && ++count > skip) records.end_object();
    records.drop_record();
  }

  size_t skip;
  size_t count = 0;
};

}  // namespace setsuna
