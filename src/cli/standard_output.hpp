#pragma once

#include <unistd.h>

#include <cerrno>

#include "setsuna/base/descriptor.hpp"
#include "setsuna/engine/run.hpp"

namespace setsuna {

/// For a Printer. Throws OutputClosed if nobody reads it any more, and Error for any other failure.
inline void write_standard_output(std::string_view bytes) {
  const int code = write_all(STDOUT_FILENO, bytes);
  if (code == EPIPE) throw OutputClosed();
  if (code != 0) throw system_failure("cannot write the output", code);
}

}  // namespace setsuna
