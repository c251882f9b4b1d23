#include "setsuna/formats/collector.hpp"

#include <absl/hash/hash.h>

#include <algorithm>
#include <set>

#include "json_parser.hpp"
#include "setsuna/base/letters.hpp"
#include "setsuna/base/names.hpp"

namespace setsuna {
namespace {

constexpr size_t most_known_columns = 1000;

// Keys that come and go would end a batch at every record, so such neighbours share wider columns.
// A batch costs about as much as this many absent fields.
constexpr size_t fields_for_batch = 256;
/// So many records in a row with the same keys are worth columns of their own.
constexpr size_t longest_narrow_run = 16;

/// How many columns a record may have in its batch, with those that it lacks: for a while, and for
/// good.
size_t widest_batch(size_t fields) { return 2 * fields + 64; }
size_t widest_for_good(size_t fields) { return 2 * fields + 4; }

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
    if (name != names_.end() && is_same_text(*name, column)) ++name;
  }
  return name == names_.end();
}

/// Returns whether any of the record's is new.
bool Collector::note_names() {
  if (known_names_.size() > most_known_columns) known_names_.clear();
  const size_t before = known_names_.size();
  for (const std::string_view name : names_)
    known_names_.insert(std::hash<std::string_view>()(name));
  return known_names_.size() > before;
}

/// Puts the names that the columns lack in before their successors, if that pays.
bool Collector::widen_batch() {
  if (names_.size() > max_columns / 4 || columns_->size() > widest_batch(names_.size()))
    return false;
  std::vector<std::string_view> wider(columns_->begin(), columns_->end());
  std::vector<bool> is_old(wider.size(), true);
  auto next = wider.end();
  for (size_t place = names_.size(); place-- > 0;) {
    const std::string_view name = names_[place];
    if (const auto found = std::find(wider.begin(), next, name); found != next) {
      next = found;
      continue;
    }
    if (std::ranges::any_of(wider, [&](std::string_view each) { return same_name(each, name); }))
      return false;
    is_old.insert(is_old.begin() + (next - wider.begin()), false);
    next = wider.insert(next, name);
  }
  if (wider.size() > widest_batch(names_.size()) ||
      (wider.size() - columns_->size()) * builder_.records() > fields_for_batch)
    return false;
  auto columns = std::make_shared<Columns>(wider.begin(), wider.end());
  // A rule must not see a column before the first record that has it.
  if (note_names()) {
    start_batch(std::move(columns));
  } else {
    builder_.widen(is_old);
    columns_ = std::move(columns);
  }
  return true;
}

void Collector::start_batch_for_object() {
  std::string key;
  for (const std::string_view name : names_)
    key.append(std::to_string(name.size())).append(":").append(name);
  if (known_columns_.size() == most_known_columns) known_columns_.clear();
  auto& [columns, twins] = known_columns_[key];
  if (!columns)
    twins = has_twins(*(columns = std::make_shared<Columns>(names_.begin(), names_.end())));
  note_names();
  start_batch(columns);
  has_twins_ = twins;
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
  if (builder_.is_full()) start_batch(columns_);
  const bool same = columns_ && std::ranges::equal(*columns_, names_, is_same_text);
  const bool is_narrow = !same && columns_ && columns_->size() > widest_for_good(names_.size());
  const size_t keys = is_narrow ? absl::HashOf(names_) : 0;
  narrow_run_ = is_narrow && std::exchange(last_keys_, keys) == keys ? narrow_run_ + 1 : 0;
  if (!same && (empty() || has_twins_ || narrow_run_ == longest_narrow_run ||
                !(fits(*columns_) || widen_batch())))
    start_batch_for_object();
  size_t next = 0;
  for (const std::string& column : *columns_) {
    const bool present = same || (next < names_.size() && is_same_text(names_[next], column));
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
  // No field points into it any more, so it lets go of the room for a huge text.
  json_parser_for(0);
  start_batch(columns_);
  return std::exchange(batches_, {});
}

}  // namespace setsuna
