#include "setsuna/window/window.hpp"

#include <algorithm>
#include <cassert>

#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

constexpr size_t most_names_listed = 40;

size_t size_of(const StoredBatch& batch) { return sizeof batch + batch.view.bytes().size(); }

}  // namespace

void Window::await_column(const std::string& name) {
  schema_.await(name);
  look_for_paths(begin_);
}

void Window::look_for_paths(RowId begin) {
  Cursor rows(*this);
  for (RowId id = begin; id < stored_end_ && schema_.has_paths() && !schema_.awaited().empty();
       ++id) {
    schema_.look_for_paths(rows.at(id).record());
  }
}

ColumnId Window::column(std::string_view name) const {
  if (const auto id = schema_.find(name)) return *id;
  throw no_column(name);
}

UnknownColumn Window::no_column(std::string_view name, Columns other_names) const {
  Columns known = schema_.names();
  std::erase_if(known, [&](const std::string& each) {
    return std::ranges::count(schema_.awaited(), each) > 0;
  });
  known.emplace(known.begin(), row_id_name);
  known.emplace_back(time_name);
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
  batches_.push_back({batch.view, schema_.layout_for(batch.columns), stored_end_,
                      std::max(earliest, last_time_), batch.step});
  bytes_ += size_of(batches_.back());
  stored_end_ += batch.view.size();
  segments_[batch.segment] = stored_end_;
  last_time_ = Row(batches_.back(), batch.view.size() - 1).time();
  look_for_paths(batches_.back().first);
}

void Window::reveal_all(Instant now) {
  end_ = stored_end_;
  advance(now);
}

void Window::advance(Instant now) {
  now_ = std::max(now_, now);
  while (begin_ < end_ && oldest_.at(begin_).time() <= now_ - length_) ++begin_;
}

void Window::follow_step(Duration step) {
  setsuna::follow_step(now_, step);
  setsuna::follow_step(last_time_, step);
  for (StoredBatch& batch : batches_) {
    setsuna::follow_step(batch.floor, step);
    batch.step += step;
  }
}

void Window::clear() {
  begin_ = end_ = stored_end_;
  last_time_ = Instant::min();
}

void Window::release() {
  schema_.forget_texts();
  const int64_t released_before = released_batches_;
  const auto is_over = [&](const StoredBatch& batch) {
    const Row last(batch, batch.view.size() - 1);
    return last.id() < begin_ && last.time() + length_ != now_;
  };
  while (!batches_.empty() && is_over(batches_.front())) {
    if (const auto& layout = batches_.front().layout; layout.use_count() == 1)
      schema_.release(*layout);
    bytes_ -= size_of(batches_.front());
    batches_.pop_front();
    ++released_batches_;
  }
  if (released_batches_ == released_before) return;
  const RowId kept = batches_.empty() ? stored_end_ : batches_.front().first;
  std::erase_if(segments_, [&](const auto& segment) { return segment.second <= kept; });
}

PinnedRows Window::pin() const {
  PinnedRows rows{name_, length_, schema_.names()};
  if (!batches_.empty()) rows.step = batches_.back().step;
  std::erase_if(rows.columns,
                [&](const std::string& name) { return has_name(schema_.awaited(), name); });
  for (const auto& [segment, end] : segments_) rows.segments.push_back(segment);
  std::ranges::sort(rows.segments, {}, [&](const auto& segment) { return segments_.at(segment); });
  return rows;
}

void Window::Cursor::seek(RowId id) {
  const std::deque<StoredBatch>& batches = window_->batches_;
  assert(!batches.empty() && id >= batches.front().first && id < window_->stored_end_);
  int64_t index = batch_number_ - window_->released_batches_;
  if (batch_ != nullptr && (id == end_ || id == first_ - 1)) {
    index += id == end_ ? 1 : -1;
  } else if (id >= batches.back().first) {
    index = std::ssize(batches) - 1;
  } else {
    index = std::ranges::upper_bound(batches, id, {}, &StoredBatch::first) - batches.begin() - 1;
  }
  batch_ = &batches[static_cast<size_t>(index)];
  batch_number_ = index + window_->released_batches_;
  first_ = batch_->first;
  end_ = first_ + batch_->view.size();
}

}  // namespace setsuna
