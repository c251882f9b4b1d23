#include "setsuna/base/random_id.hpp"

#include <unistd.h>

#include <cerrno>

#include "setsuna/base/error.hpp"

namespace setsuna {

std::string random_id() {
  uint64_t bits = 0;
  if (getentropy(&bits, sizeof bits) != 0)
    throw system_failure("there are no random numbers", errno);
  return fmt::format("{:016x}", bits);
}

}  // namespace setsuna
