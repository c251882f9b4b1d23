#pragma once

#include "setsuna/record/batch.hpp"

namespace setsuna {

/// Reports the names that no record has had for a while, or by the end: they may be misspelled.
class AwaitedColumns {
 public:
  /// `place` says who names them.
  AwaitedColumns(std::string place, Columns names)
      : place_(std::move(place)), names_(std::move(names)) {}
  AwaitedColumns(const AwaitedColumns&) = delete;
  AwaitedColumns& operator=(const AwaitedColumns&) = delete;
  ~AwaitedColumns() {
    if (last_) tell();
  }

  void see(const Batch& batch);

 private:
  void tell();

  std::string place_;
  Columns names_;
  std::shared_ptr<const Columns> last_;
  Instant deadline_;
};

}  // namespace setsuna
