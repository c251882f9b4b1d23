#include "setsuna/formats/collector.hpp"

#include <algorithm>
#include <set>

#include "setsuna/base/letters.hpp"

namespace setsuna {
namespace {

constexpr size_t most_known_columns = 1000;

/// How many columns a record may have in its batch, with those that it lacks.
size_t widest_batch(size_t fields) { return 2 * fields + 4; }

/// `columns`, with the names that they lack put in after their predecessors.
Columns widen(Columns columns, const std::vector<std::string_view>& names) {
  auto next = columns.begin();
  for (const std::string_view name : names) {
    const auto found = std::find(next, columns.end(), name);
    next = std::next(found != columns.end() ? found : columns.emplace(next, name));
  }
  return columns;
}

bool has_twins(const Columns& columns) {
  std::set<std::string> seen;
  return !std::ranges::all_of(
      columns, [&](const std::string& name) { return seen.insert(upper_case(name)).second; });
}

}  // namespace

void Collector::start_batch(std::shared_ptr<const Columns> columns) {
  if (!builder_.empty())
    batches_.emplace_back(builder_.finish(columns_)).event_times = std::exchange(event_times_, {});
  columns_ = std::move(columns);
}

/// Whether the record's names are among the columns, in their order.
bool Collector::fits(const Columns& columns) const {
  if (columns.size() > widest_batch(names_.size())) return false;
  auto name = names_.begin();
  for (const std::string& column : columns) {
    if (name != names_.end() && *name == column) ++name;
  }
  return name == names_.end();
}

// Keys that come and go would end a batch at every record, so such neighbours share wider columns.
std::shared_ptr<const Columns> Collector::columns_for_object() {
  Columns columns(names_.begin(), names_.end());
  if (!builder_.empty() && names_.size() <= max_columns / 4 &&
      columns_->size() <= widest_batch(names_.size())) {
    Columns wider = widen(*columns_, names_);
    if (fits(wider) && !has_twins(wider)) columns = std::move(wider);
  }
  if (known_columns_.size() == most_known_columns) known_columns_.clear();
  const auto [known, added] = known_columns_.try_emplace(std::move(columns));
  if (added) known->second = std::make_shared<Columns>(known->first);
  return known->second;
}

std::optional<Field> Collector::take_member(std::string_view name) {
  std::optional<Field> last;
  for (auto place = std::ssize(names_) - 1; place >= 0; --place) {
    if (names_[place] != name) continue;
    last = last.value_or(fields_[place]);
    names_.erase(names_.begin() + place);
    fields_.erase(fields_.begin() + place);
  }
  return last;
}

bool Collector::end_object() {
  if (names_.empty()) return false;
  const bool same = columns_ && std::ranges::equal(*columns_, names_);
  if (!same && (builder_.empty() || has_twins_ || !fits(*columns_))) {
    start_batch(columns_for_object());
    has_twins_ = has_twins(*columns_);
  } else if (builder_.is_full()) {
    start_batch(columns_);
  }
  size_t next = 0;
  for (const std::string& column : *columns_) {
    const bool present = same || (next < names_.size() && names_[next] == column);
    builder_.add(present ? fields_[next++] : absent_field);
  }
  end_row();
  drop_record();
  return true;
}

void Collector::drop_record() {
  builder_.drop_record();
  names_.clear();
  fields_.clear();
  scratch_used_ = 0;
}

std::vector<Batch> Collector::take() {
  drop_record();
  scratch_.clear();
  start_batch(columns_);
  return std::exchange(batches_, {});
}

}  // namespace setsuna
