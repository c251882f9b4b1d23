#include "index.hpp"

namespace setsuna::sql {

Index::Index(Workspace& workspace, const RangeSpec& range, const std::vector<Node>& key)
    : range_(make_range(workspace, range, *this)),
      key_(workspace, key, *range.stream, range_->failure()) {}

void Index::enter(Row row) {
  const auto [entry, added] = lists_.find_or_add(key_.of(row));
  entry->second.push_back(row);
  members_.push_back(entry);
  if (added && on_key) on_key(*entry, 1);
}

void Index::drop_oldest() {
  Lists::Entry& entry = *members_.front();
  members_.pop_front();
  entry.second.pop_front();
  if (!entry.second.empty()) return;
  if (on_key) on_key(entry, -1);
  lists_.erase(entry);
}

void Index::clear() {
  while (!members_.empty()) drop_oldest();
}

void Index::start(std::span<const Value> key, Reading& reading) const {
  lists_.for_each_equal(key, [&](const Lists::Entry& entry) {
    const std::span<const Row> rows = entry.second.items();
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
    other.lists().for_each_equal(values_of(entry.first),
                                 [&](const auto& /*partner*/) { count_partner(entry, sign); });
  };
  other.on_key = [this](const Index::Lists::Entry& partner, int sign) {
    own_.lists().for_each_equal(values_of(partner.first),
                                [&](const auto& entry) { count_partner(entry, sign); });
  };
}

void JoinedRows::count_partner(const Index::Lists::Entry& entry, int sign) {
  const auto match = matches_.try_emplace(entry.first, Match{&entry}).first;
  if ((match->second.partners += sign) == 0) matches_.erase(match);
}

void JoinedRows::start(std::span<const Value> /*key*/, Reading& reading) const {
  give(matches_.begin(), reading);
}

void JoinedRows::resume(Reading& reading) const {
  give(matches_.upper_bound(*reading.place), reading);
}

void JoinedRows::give(Matches::const_iterator match, Reading& reading) const {
  if (match == matches_.end()) return;
  reading.place = &match->second.entry->first;
  reading.run = match->second.entry->second.items();
}

}  // namespace setsuna::sql
