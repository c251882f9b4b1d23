#pragma once

#include "setsuna/sql/query.hpp"

namespace setsuna::sql {

/// Something that follows a window row by row, so that a query need not read the window.
class State {
 public:
  State() = default;
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  virtual ~State() = default;

  /// Brings it to this moment. Throws Error if an expression fails on one of its rows.
  virtual void advance(const Moment& moment) = 0;
  /// After that, turns to the moment's key. Returns whether it has the answer for that key.
  virtual bool seek(const Moment& /*moment*/) { return true; }
  /// Lets go of the rows that the window has hidden.
  virtual void expire() = 0;
};

}  // namespace setsuna::sql
