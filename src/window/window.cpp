#include "setsuna/window/window.hpp"

#include <algorithm>
#include <cassert>

#include "setsuna/base/error.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

// A segment is about as large as those that are wholly in the window together: a quiet stream holds
// little that has expired, and a busy one needs few mappings.
constexpr size_t smallest_segment = 256UL << 10;
constexpr size_t largest_segment = 8UL << 20;

constexpr size_t most_names_listed = 40;

}  // namespace

void Window::add_columns(const Columns& names) {
  for (const std::string& name : names) {
    const auto id = static_cast<ColumnId>(columns_.size());
    if (column_ids_.try_emplace(upper_case(name), id).second) columns_.push_back(name);
  }
}

std::optional<ColumnId> Window::find_column(std::string_view name) const {
  const auto found = column_ids_.find(upper_case(name));
  return found == column_ids_.end() ? std::nullopt : std::optional(found->second);
}

ColumnId Window::column(std::string_view name) const {
  if (const auto id = find_column(name)) return *id;
  throw no_column(name);
}

Error Window::no_column(std::string_view name, Columns other_names) const {
  Columns known{std::string(row_id_name), std::string(time_name)};
  known.insert(known.begin() + 1, columns_.begin(), columns_.end());
  other_names.insert(other_names.end(), known.begin(), known.end());
  if (known.size() > most_names_listed) {
    known.erase(known.begin() + most_names_listed - 2, known.end() - 2);
    known.insert(known.end() - 2, "...");
  }
  return Error("stream {} has no column {}\n  {}Its columns are: {}", name_, name,
               did_you_mean(name, other_names), join(known, " "));
}

void Window::append(const Batch& batch) {
  const Instant floor = parts_.empty() ? now_ : std::max(now_, parts_.back().last_time);
  Part& part = part_for(batch.view());
  const Layout& layout = layout_for(batch.columns, part);
  const BatchView view = part.segment.append(batch.view());
  batches_.push_back({view, &layout, stored_end_, floor});
  stored_end_ += view.size();
  ++part.batches;
  part.end = stored_end_;
  part.last_time = Row(batches_.back(), view.size() - 1).time();
}

Window::Part& Window::part_for(BatchView batch) {
  if (!parts_.empty() && parts_.back().segment.has_room(batch)) return parts_.back();
  size_t capacity = smallest_segment;
  for (size_t i = 1; i < parts_.size() && capacity < largest_segment; ++i)
    capacity += parts_[i].segment.size();
  return parts_.emplace_back(std::max(std::min(capacity, largest_segment), batch.bytes().size()));
}

const Layout& Window::layout_for(const std::shared_ptr<const Columns>& names, Part& part) {
  if (!part.layouts.empty()) {
    const Layout& latest = part.layouts.front();
    if (latest.names == names || *latest.names == *names) return latest;
  }
  add_columns(*names);
  std::vector<size_t> places(columns_.size(), Layout::absent);
  for (size_t place = 0; place < names->size(); ++place) {
    if (const ColumnId id = column((*names)[place]); id >= 0)
      places[static_cast<size_t>(id)] = place;
  }
  return part.layouts.emplace_front(Layout{names, std::move(places)});
}

void Window::advance(Instant now) {
  now_ = std::max(now_, now);
  while (begin_ < end_ && oldest_.at(begin_).time() <= now_ - length_) ++begin_;
}

void Window::release() {
  while (!parts_.empty() && parts_.front().end <= begin_) {
    const auto count = static_cast<int64_t>(parts_.front().batches);
    batches_.erase(batches_.begin(), batches_.begin() + count);
    released_batches_ += count;
    parts_.pop_front();
  }
}

std::optional<Instant> Window::next_release() const {
  if (parts_.empty()) return std::nullopt;
  return parts_.front().last_time + length_;
}

size_t Window::bytes() const {
  size_t total = batches_.size() * sizeof(StoredBatch);
  for (const Part& part : parts_) total += part.segment.size();
  return total;
}

void Window::Cursor::seek(RowId id) {
  const std::deque<StoredBatch>& batches = window_->batches_;
  assert(!batches.empty() && id >= batches.front().first && id < window_->stored_end_);
  int64_t index = batch_number_ - window_->released_batches_;
  if (batch_ != nullptr && (id == end_ || id == first_ - 1)) {
    index += id == end_ ? 1 : -1;
  } else {
    index = std::ranges::upper_bound(batches, id, {}, &StoredBatch::first) - batches.begin() - 1;
  }
  batch_ = &batches[static_cast<size_t>(index)];
  batch_number_ = index + window_->released_batches_;
  first_ = batch_->first;
  end_ = first_ + batch_->view.size();
}

}  // namespace setsuna
