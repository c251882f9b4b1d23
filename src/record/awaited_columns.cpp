#include "setsuna/record/awaited_columns.hpp"

#include <fmt/core.h>

#include "setsuna/base/names.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {

void AwaitedColumns::see(const Batch& batch) {
  constexpr Duration patience = std::chrono::seconds(10);
  if (names_.empty()) return;
  if (!last_) deadline_ = batch.view().time(0) + patience;
  last_ = batch.columns;
  std::erase_if(names_, [&](const std::string& name) {
    return has_name(*last_, name) || has_name(*last_, name.substr(0, name.find('.')));
  });
  if (batch.view().time(0) >= deadline_) tell();
}

void AwaitedColumns::tell() {
  for (const std::string& name : std::exchange(names_, {})) {
    report(fmt::format("warning: {}: no record has had {}, so it is NULL\n  {}The last has: {}",
                       place_, name, did_you_mean(name, *last_), excerpt(join(*last_, " "))));
  }
}

}  // namespace setsuna
