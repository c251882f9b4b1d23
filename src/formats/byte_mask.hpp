#pragma once

#include <cstddef>
#include <cstdint>

namespace setsuna {

constexpr size_t mask_bytes = 64;

/// Bit n says whether byte n of the 64 at `block` is `a` or `b`. It uses the widest vector
/// instructions that the processor turns out to have.
uint64_t byte_mask(const char* block, char a, char b);

}  // namespace setsuna
