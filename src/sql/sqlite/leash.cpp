#include "setsuna/sql/leash.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <sqlite3.h>

#include "setsuna/base/memory_use.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna::sql {
namespace {

/// Preparing a query, or one step of it, can take any amount, so it asks each time it has taken
/// this.
constexpr int64_t asking_bytes = 256 << 10;

thread_local Leash* this_threads = nullptr;
sqlite3_mem_methods system_memory{};

bool may_take(int bytes) {
  thread_local int64_t unasked = 0;
  if (this_threads == nullptr || (unasked += bytes) < asking_bytes) return true;
  if (!this_threads->allows(bytes >= asking_bytes ? bytes : 0)) return false;
  unasked = 0;
  return true;
}

}  // namespace

void initialize() {
  [[maybe_unused]] static const int status = [] {
    // Statistics take a global lock for each allocation.
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &system_memory);
    sqlite3_mem_methods leashed = system_memory;
    leashed.xMalloc = [](int bytes) {
      return may_take(bytes) ? system_memory.xMalloc(bytes) : nullptr;
    };
    leashed.xRealloc = [](void* old, int bytes) {
      return may_take(bytes) ? system_memory.xRealloc(old, bytes) : nullptr;
    };
    sqlite3_config(SQLITE_CONFIG_MALLOC, &leashed);
    return sqlite3_initialize();
  }();
}

Leash::Leash(int64_t most_bytes, const StopFlag& stop)
    : ceiling_(memory_use().own + most_bytes),
      stop_(stop),
      too_large_(
          fmt::format("it needs more memory than the limit of {}", format_size(most_bytes))) {
  this_threads = this;
}

Leash::~Leash() {
  this_threads = nullptr;
  if (cause_ != nullptr) malloc_trim(0);
}

Leash* Leash::current() { return this_threads; }

bool Leash::allows(int64_t bytes) {
  const Duration now = steady_time();
  if (std::exchange(last_look_, now) != now || bytes > 0) {
    if (memory_use().own + bytes > ceiling_) cause_ = too_large_.c_str();
    if (stop_.is_raised()) cause_ = "setsuna is ending";
  }
  return cause_ == nullptr;
}

}  // namespace setsuna::sql
