#include "selection.hpp"

namespace setsuna::sql {

TopRows::TopRows(Workspace& workspace, const RangeSpec& range, const Window& own, Node key,
                 bool descending, size_t count)
    : SlidingRange(workspace, range, own),
      key_(workspace, std::move(key), stream(), failure()),
      count_(count),
      leaders_(count, {descending}) {}

void TopRows::advance(const Moment& moment) {
  rows_.clear();
  SlidingRange::advance(moment);
  for (const Entry& entry : leaders_.entries()) {
    if (rows_.size() == count_) break;
    rows_.push_back(entry.row);
  }
}

}  // namespace setsuna::sql
