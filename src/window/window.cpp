#include "setsuna/window/window.hpp"

#include <algorithm>
#include <cassert>

#include "setsuna/base/names.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

constexpr size_t most_names_listed = 40;

}  // namespace

void Window::add_columns(const Columns& names) {
  if (version_ == 0 && !names.empty()) version_ = 1;
  for (const std::string& name : names) {
    std::erase_if(awaited_, [&](const std::string& awaited) { return same_name(awaited, name); });
    // SQL has no way to name a column with a zero byte.
    if (find_column(name) || name.find('\0') != std::string::npos) continue;
    if (columns_.size() < max_columns) {
      add_column(name);
    } else if (!std::exchange(told_of_limit_, true)) {
      report(
          fmt::format("stream {} has {} columns, the limit; {} and later new keys stay in their "
                      "records, but cannot be queried",
                      name_, max_columns, excerpt(name)));
    }
  }
}

void Window::await_column(const std::string& name) {
  add_column(name);
  awaited_.push_back(name);
}

void Window::add_column(const std::string& name) {
  column_ids_.emplace(upper_case(name), static_cast<ColumnId>(columns_.size()));
  columns_.push_back(name);
  ++version_;
}

std::optional<ColumnId> Window::find_column(std::string_view name) const {
  const auto found = column_ids_.find(upper_case(name));
  return found == column_ids_.end() ? std::nullopt : std::optional(found->second);
}

ColumnId Window::column(std::string_view name) const {
  if (const auto id = find_column(name)) return *id;
  throw no_column(name);
}

UnknownColumn Window::no_column(std::string_view name, Columns other_names) const {
  Columns known{std::string(row_id_name), std::string(time_name)};
  known.insert(known.begin() + 1, columns_.begin(), columns_.end());
  other_names.insert(other_names.end(), known.begin(), known.end());
  if (known.size() > most_names_listed) {
    known.erase(known.begin() + most_names_listed - 2, known.end() - 2);
    known.insert(known.end() - 2, "...");
  }
  const std::string advice =
      did_you_mean(name, other_names) + "Its columns are: " + join(known, " ");
  return {Error("stream {} has no column {}\n  {}", name_, name, printable(advice)), *this, name};
}

void Window::append(const PlacedBatch& batch, Instant earliest) {
  batches_.push_back(
      {batch.view, layout_for(batch.columns), stored_end_, std::max(earliest, last_time_)});
  stored_end_ += batch.view.size();
  segments_[batch.segment] = stored_end_;
  last_time_ = Row(batches_.back(), batch.view.size() - 1).time();
}

std::shared_ptr<const Layout> Window::layout_for(const std::shared_ptr<const Columns>& names) {
  if (!batches_.empty() && batches_.back().layout->names == names) return batches_.back().layout;
  if (layouts_.size() > 2 * layouts_in_use_) {
    std::erase_if(layouts_, [](const auto& entry) { return entry.second.expired(); });
    layouts_in_use_ = layouts_.size();
  }
  std::weak_ptr<const Layout>& known = layouts_[*names];
  std::shared_ptr<const Layout> layout = known.lock();
  if (!layout) known = layout = make_layout(names);
  return layout;
}

std::shared_ptr<const Layout> Window::make_layout(
    const std::shared_ptr<const Columns>& shared_names) {
  const Columns& names = *shared_names;
  add_columns(names);
  std::vector<uint16_t> places;
  for (size_t place = 0; place < names.size(); ++place) {
    const ColumnId id = find_column(names[place]).value_or(row_id_column);
    if (id < 0) continue;
    places.resize(std::max(places.size(), static_cast<size_t>(id) + 1), Layout::absent);
    // Of a key that is given twice the last counts, as in JSON; of keys that differ in case, the
    // first.
    uint16_t& known = places[static_cast<size_t>(id)];
    if (known == Layout::absent || names[known] == names[place])
      known = static_cast<uint16_t>(place);
  }
  return std::make_shared<Layout>(Layout{shared_names, std::move(places)});
}

void Window::reveal_all(Instant now) {
  end_ = stored_end_;
  advance(now);
}

void Window::advance(Instant now) {
  now_ = std::max(now_, now);
  while (begin_ < end_ && oldest_.at(begin_).time() <= now_ - length_) ++begin_;
}

void Window::clear() {
  begin_ = end_ = stored_end_;
  last_time_ = Instant::min();
}

void Window::release() {
  const int64_t released_before = released_batches_;
  while (!batches_.empty() && batches_.front().first + batches_.front().view.size() <= begin_) {
    batches_.pop_front();
    ++released_batches_;
  }
  if (released_batches_ == released_before) return;
  std::erase_if(segments_, [&](const auto& segment) { return segment.second <= begin_; });
}

size_t Window::bytes() const {
  size_t total = 0;
  for (const StoredBatch& batch : batches_) total += sizeof batch + batch.view.bytes().size();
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
