#pragma once

#include <sys/eventfd.h>

#include "setsuna/base/descriptor.hpp"

namespace setsuna {

/// A flag that any thread can raise, once and for good, and that `poll` can wait for.
class StopFlag {
 public:
  void raise() const { eventfd_write(event_.number(), 1); }
  /// Readable once it is raised.
  [[nodiscard]] int descriptor() const { return event_.number(); }

 private:
  Descriptor event_{eventfd(0, EFD_CLOEXEC), "cannot make an event descriptor"};
};

}  // namespace setsuna
