#pragma once

#include <cstdint>

#include "setsuna/base/error.hpp"

namespace setsuna {

/// The same message may be taken later.
class Overloaded : public Error {
 public:
  using Error::Error;
};

/// One connection's part of the memory that all of a process's may fill with what is on its way in
/// or out. A little is always to be had.
class Allowance {
 public:
  Allowance() = default;
  Allowance(const Allowance&) = delete;
  Allowance& operator=(const Allowance&) = delete;
  ~Allowance() { try_to_hold(0); }

  /// So many bytes, in place of what it held. Returns false if there is no room for more.
  bool try_to_hold(size_t bytes);
  /// The same, but it throws Overloaded.
  void hold(size_t bytes);
  /// Whether it has more than that little.
  [[nodiscard]] bool is_large() const { return counted_ > 0; }

 private:
  int64_t counted_ = 0;
};

}  // namespace setsuna
