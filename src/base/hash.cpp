#include "setsuna/base/hash.hpp"

#include <xxhash.h>

namespace setsuna {

uint64_t stable_hash(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace setsuna
