#include "range.hpp"

#include "setsuna/aggregate/leaders.hpp"
#include "sliding_range.hpp"

namespace setsuna::sql {
namespace {

/// The first rows of a sliding range when it is sorted by a key. They leave in no set order, so the
/// receiver is given them anew, in the order of the sort.
class TopRows final : public Range, RowReceiver {
 public:
  TopRows(Workspace& workspace, const RangeSpec& spec, RowReceiver& receiver)
      : receiver_(receiver),
        all_rows_(workspace, spec, *this),
        key_(workspace, *spec.limit->key, *spec.stream, all_rows_.failure()),
        count_(static_cast<size_t>(spec.limit->rows)),
        offset_(static_cast<size_t>(spec.limit->offset)),
        leaders_(count_, {spec.limit->descending}) {}

  void advance(const Moment& moment) override {
    receiver_.clear();
    all_rows_.advance(moment);
    failure_.row = -1;
    size_t place = 0;
    for (auto entry = leaders_.entries().begin();
         place < count_ && entry != leaders_.entries().end(); ++entry) {
      if (place++ >= offset_) receiver_.enter(entry->row);
    }
    if (failure_.row >= 0) throw Error("{}", failure_.message);
  }

  void expire() override { all_rows_.expire(); }
  void restart() override {}
  RowFailure& failure() override { return failure_; }

 private:
  struct Entry {
    SortKey key;
    RowId arrival;
    Row row;
  };
  struct Earlier {
    bool operator()(const Entry& a, const Entry& b) const {
      const auto by_key = a.key <=> b.key;
      const auto order = by_key != 0 ? by_key : a.arrival <=> b.arrival;
      return descending ? order > 0 : order < 0;
    }

    bool descending;
  };

  Entry entry_for(Row row) { return {SortKey(key_.of(row)), row.id(), row}; }
  void enter(Row row) override { leaders_.add(entry_for(row)); }
  void leave(Row row) override { leaders_.remove(entry_for(row)); }
  void clear() override { leaders_.clear(); }

  RowReceiver& receiver_;
  RowFailure failure_;
  SlidingRange all_rows_;
  RowValue key_;
  size_t count_;
  size_t offset_;
  Leaders<Entry, Earlier> leaders_;
};

}  // namespace

std::unique_ptr<Range> make_range(Workspace& workspace, const RangeSpec& spec,
                                  RowReceiver& receiver) {
  if (spec.limit && spec.limit->key) return std::make_unique<TopRows>(workspace, spec, receiver);
  return std::make_unique<SlidingRange>(workspace, spec, receiver);
}

}  // namespace setsuna::sql
