#include "byte_mask.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "byte_mask.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace setsuna::HWY_NAMESPACE {

uint64_t compare_block(const char* block, char a, char b) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<uint8_t, mask_bytes> tag;
  uint64_t mask = 0;
  for (size_t at = 0; at < mask_bytes; at += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(block) + at);
    const auto found = hn::Or(hn::Eq(bytes, hn::Set(tag, static_cast<uint8_t>(a))),
                              hn::Eq(bytes, hn::Set(tag, static_cast<uint8_t>(b))));
    uint64_t bits = 0;
    hn::StoreMaskBits(tag, found, reinterpret_cast<uint8_t*>(&bits));
    mask |= bits << at;
  }
  return mask;
}

}  // namespace setsuna::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace setsuna {

HWY_EXPORT(compare_block);

uint64_t byte_mask(const char* block, char a, char b) {
  return HWY_DYNAMIC_DISPATCH(compare_block)(block, a, b);
}

}  // namespace setsuna
#endif
