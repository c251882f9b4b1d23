#pragma once

#include <cstdint>
#include <string_view>

#include "setsuna/base/error.hpp"

namespace setsuna::state {

/// Throws Error for a file that a later setsuna has written.
inline void check_version(std::string_view path, int64_t found, int64_t known) {
  if (found <= known) return;
  throw Error(
      "{} has format version {}, and this setsuna knows only up to {}\n  it is left as it is: run "
      "the newer setsuna, or use another state_dir",
      path, found, known);
}

}  // namespace setsuna::state
