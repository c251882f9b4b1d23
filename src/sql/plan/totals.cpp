#include "totals.hpp"

#include <map>

#include "members.hpp"

namespace setsuna::sql {

/// Takes the rows of one range to the aggregates that read it.
class Totals::Feed final : RowReceiver {
 public:
  Feed(Totals& owner, Workspace& workspace, const Block& block, const std::vector<Node>& key)
      : owner_(owner),
        stream_(*block.range().stream),
        range_(make_range(workspace, block.range(), *this)),
        filter_(workspace, block.later_conditions(), stream_, &range_->failure()),
        members_(owner.groups_, {workspace, key, stream_, range_->failure()}, stream_) {}

  void add(Workspace& workspace, const Call& call, size_t number) {
    totals_.push_back(
        {number, call.kind, RowValue(workspace, call.argument, stream_, range_->failure())});
    if (call.setting)
      totals_.back().setting.emplace(workspace, *call.setting, workspace.own_stream());
  }

  void advance(const Moment& moment) {
    for (Total& total : totals_) {
      std::unique_ptr<Aggregate>& blank = owner_.blanks_[total.number];
      if (total.setting && total.setting->update(moment)) blank.reset();
      if (blank) continue;
      blank = total.make();
      if (total.setting && !adjust(total)) range_->restart();
    }
    range_->advance(moment);
  }

  void expire() { range_->expire(); }

 private:
  struct Total {
    [[nodiscard]] std::unique_ptr<Aggregate> make() const {
      return kind->make(setting ? setting->value() : Value());
    }

    size_t number;
    const AggregateKind* kind;
    RowValue argument;
    std::optional<Scalar> setting;
  };

  bool adjust(const Total& total) {
    bool adjusted = true;
    owner_.groups_.entries().for_each([&](Groups::Entry& entry) {
      owner_.note_change(entry);
      const auto& aggregate = entry.kept.aggregates[total.number];
      if (aggregate && !aggregate->adjust(total.setting->value())) adjusted = false;
    });
    return adjusted;
  }

  void enter(Row row) override {
    if (!filter_.passes(row)) return;
    Groups::Entry* entry = owner_.only_;
    if (entry == nullptr) {
      entry = members_.enter(row).first;
      entry->kept.aggregates.resize(owner_.blanks_.size());
      ++entry->kept.rows;
    }
    change(*entry, row, &Aggregate::add);
  }

  void leave(Row row) override {
    if (filter_.passes(row)) change(take_oldest(), row, &Aggregate::remove);
  }

  void clear() override {
    while (!members_.empty()) reset(take_oldest());
    if (owner_.only_ != nullptr) reset(*owner_.only_);
  }

  Groups::Entry& take_oldest() {
    if (owner_.only_ != nullptr) return *owner_.only_;
    Groups::Entry& entry = members_.leave();
    --entry.kept.rows;
    return entry;
  }

  void change(Groups::Entry& entry, Row row, void (Aggregate::*how)(Value, Instant)) {
    owner_.note_change(entry);
    for (Total& total : totals_) {
      const Value value = total.kind->input(total.argument.of(row));
      if (value.is_null()) continue;
      std::unique_ptr<Aggregate>& aggregate = entry.kept.aggregates[total.number];
      if (!aggregate) aggregate = total.make();
      (*aggregate.*how)(value,
                        total.kind->second == AggregateKind::Second::time ? row.time() : Instant());
    }
  }

  void reset(Groups::Entry& entry) {
    owner_.note_change(entry);
    for (const Total& total : totals_) entry.kept.aggregates[total.number].reset();
  }

  Totals& owner_;
  const Window& stream_;
  std::unique_ptr<Range> range_;
  RowFilter filter_;
  /// Empty if there is no key.
  Members<Group> members_;
  std::vector<Total> totals_;
};

Totals::Totals(Workspace& workspace, const std::vector<Call>& calls, const std::vector<Node>& key)
    : blanks_(calls.size()) {
  std::map<std::string, Feed*> feeds;
  for (size_t number = 0; number < calls.size(); ++number) {
    const Block& block = calls[number].block;
    Feed*& feed = feeds[block.describe()];
    if (feed == nullptr)
      feed = feeds_.emplace_back(std::make_unique<Feed>(*this, workspace, block, key)).get();
    feed->add(workspace, calls[number], number);
  }
  if (!key.empty()) return;
  only_ = groups_.find_or_add("").first;
  only_->kept.aggregates.resize(blanks_.size());
}

Totals::~Totals() = default;

void Totals::advance(const Moment& moment) {
  for (const auto& feed : feeds_) feed->advance(moment);
}

void Totals::expire() {
  for (const auto& feed : feeds_) feed->expire();
}

}  // namespace setsuna::sql
