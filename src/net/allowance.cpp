#include "setsuna/net/allowance.hpp"

#include <atomic>

#include "setsuna/base/limits.hpp"
#include "setsuna/base/memory_use.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

constexpr int64_t always_allowed = 64 << 10;

std::atomic<int64_t> counted_in_all = 0;

int64_t most_in_all() {
  static const int64_t most = std::max<int64_t>(memory_capacity() / 8, 2 * max_message_bytes);
  return most;
}

}  // namespace

bool Allowance::try_to_hold(size_t bytes) {
  const int64_t more =
      std::max<int64_t>(static_cast<int64_t>(bytes) - always_allowed, 0) - counted_;
  if (more > 0 && counted_in_all + more > most_in_all()) return false;
  if (more != 0) counted_in_all += more;
  counted_ += more;
  return true;
}

void Allowance::hold(size_t bytes) {
  if (try_to_hold(bytes)) return;
  try_to_hold(0);
  throw Overloaded("the large messages that are arriving take {}, the limit; send it again later",
                   format_size(most_in_all()));
}

}  // namespace setsuna
