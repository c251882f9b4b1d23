#include "memory_guard.hpp"

#include <malloc.h>

#include "setsuna/base/memory_use.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

constexpr Duration review_interval{100};

}  // namespace

MemoryGuard::MemoryGuard(const Pipeline& pipeline)
    : capacity_(memory_capacity()),
      can_wait_(pipeline.file.has_value()),
      room_(pipeline.process.max_memory.value_or(capacity_ / 4), pipeline.process.database.disk) {}

bool MemoryGuard::holds_back() {
  if (steady_time() >= next_review_) review();
  const std::optional<std::string>& shortage = room_.shortage();
  if (shortage && !can_wait_) throw Error("{}", *shortage);
  shortage ? shortages_.fail("all sources wait, as " + *shortage)
           : shortages_.succeed("there is room for records again");
  return shortage.has_value();
}

void MemoryGuard::review() {
  next_review_ = steady_time() + review_interval;
  room_.review();
  const int64_t most = capacity_ / 10 * 9;
  if (memory_use().held < most) return;
  malloc_trim(0);
  const int64_t held = memory_use().held;
  if (held < most) return;
  throw Error(
      "it stops, as it takes {} of the {} of memory that there is\n  records go to disk past "
      "--max-memory, but keys, groups and indexes cannot: shorten -atime, or group by less",
      format_size(held), format_size(capacity_));
}

}  // namespace setsuna
