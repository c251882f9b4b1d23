#pragma once

#include <cstdint>
#include <string_view>

namespace setsuna {

/// The same in every process and every version, so it can be stored. It is no secret.
uint64_t stable_hash(std::string_view bytes, uint64_t seed = 0);

}  // namespace setsuna
