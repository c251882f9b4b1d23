#pragma once

#include <poll.h>
#include <sys/eventfd.h>

#include "setsuna/base/clock.hpp"
#include "setsuna/base/descriptor.hpp"

namespace setsuna {

/// A flag that any thread can raise, once and for good, and that `poll` can wait for.
class StopFlag {
 public:
  void raise() const { eventfd_write(event_.number(), 1); }
  /// Waits this long for it.
  [[nodiscard]] bool is_raised(Duration patience = {}) const {
    pollfd watched{event_.number(), POLLIN};
    const timespec time{patience.count() / 1000, patience.count() % 1000 * 1'000'000};
    return ppoll(&watched, 1, &time, nullptr) > 0;
  }
  /// Readable once it is raised.
  [[nodiscard]] int descriptor() const { return event_.number(); }

 private:
  Descriptor event_{eventfd(0, EFD_CLOEXEC), "cannot make an event descriptor"};
};

}  // namespace setsuna
