#include "index.hpp"

namespace setsuna::sql {

Index::Index(Workspace& workspace, const RangeSpec& range, const std::vector<Node>& key)
    : range_(make_range(workspace, range, *this)),
      members_(lists_, {workspace, key, *range.stream, range_->failure()}, *range.stream) {}

void Index::enter(Row row) {
  const auto [entry, added] = members_.enter(row);
  entry->kept.push_back(row);
  if (added && on_key) on_key(*entry, 1);
}

void Index::drop_oldest() {
  Lists::Entry& entry = members_.leave();
  if (entry.kept.items().size() > 1) {
    if (on_shorten) on_shorten(entry);
    return entry.kept.pop_front();
  }
  if (on_key) on_key(entry, -1);
  lists_.erase(entry);
}

void Index::clear() {
  while (!members_.empty()) drop_oldest();
}

void Index::start(std::span<const Value> key, Reading& reading) const {
  lists_.for_each_equal(key, [&](const Lists::Entry& entry) {
    const std::span<const Row> rows = entry.kept.items();
    if (reading.run.empty()) {
      reading.run = rows;
      return reading.merged.clear();
    }
    if (reading.merged.empty()) reading.merged.assign(reading.run.begin(), reading.run.end());
    reading.merged.insert(reading.merged.end(), rows.begin(), rows.end());
    reading.run = reading.merged;
  });
  if (!reading.run.empty()) std::ranges::sort(reading.merged, {}, &Row::id);
}

JoinedRows::JoinedRows(Workspace& workspace, const RangeSpec& range, const std::vector<Node>& key,
                       Index& other)
    : own_(workspace, range, key) {
  own_.on_key = [this, &other](const Index::Lists::Entry& entry, int sign) {
    other.lists().for_each_equal(values_of(entry.key),
                                 [&](const auto& /*partner*/) { count_partner(entry, sign); });
  };
  own_.on_shorten = [this](const Index::Lists::Entry& entry) {
    if (matches_.empty() || matches_.begin()->second.entry != &entry) return;
    const Match oldest = matches_.extract(matches_.begin()).mapped();
    matches_.emplace(entry.kept.items()[1].id(), oldest);
  };
  other.on_key = [this](const Index::Lists::Entry& partner, int sign) {
    own_.lists().for_each_equal(values_of(partner.key),
                                [&](const auto& entry) { count_partner(entry, sign); });
  };
}

void JoinedRows::count_partner(const Index::Lists::Entry& entry, int sign) {
  const auto match = matches_.try_emplace(entry.kept.front().id(), Match{&entry}).first;
  if ((match->second.partners += sign) == 0) matches_.erase(match);
}

void JoinedRows::start(std::span<const Value> /*key*/, Reading& reading) const {
  reading.later_runs.clear();
  reading.place = -1;
  resume(reading);
}

/// Merges the keys' rows one by one. A key joins the heap of later runs when its turn has come.
void JoinedRows::resume(Reading& reading) const {
  const auto first_id = [](std::span<const Row> run) { return run.front().id(); };
  auto& heap = reading.later_runs;
  const auto next = matches_.upper_bound(reading.place);
  if (next != matches_.end() && (heap.empty() || next->first < first_id(heap.front()))) {
    reading.place = next->first;
    heap.push_back(next->second.entry->kept.items());
  } else if (!heap.empty()) {
    std::ranges::pop_heap(heap, std::greater(), first_id);
  } else {
    return;
  }
  reading.run = heap.back().first(1);
  heap.back() = heap.back().subspan(1);
  if (heap.back().empty()) return heap.pop_back();
  std::ranges::push_heap(heap, std::greater(), first_id);
}

}  // namespace setsuna::sql
