#include "setsuna/formats/objects.hpp"

#include <algorithm>

namespace setsuna {

void ObjectCollector::add(std::string_view name, Field field) {
  check_column_count(names_.size() + 1);
  names_.push_back(name);
  fields_.push_back(field);
}

void ObjectCollector::end_record() {
  if (!names_.empty() && ++count_ > skip_) {
    if (!columns_ || !std::ranges::equal(*columns_, names_)) {
      end_batch();
      const auto [known, added] = known_columns_.try_emplace(Columns(names_.begin(), names_.end()));
      if (added) known->second = std::make_shared<Columns>(known->first);
      columns_ = known->second;
    }
    for (const Field& field : fields_) builder_.add(field);
    builder_.end_record(time_);
    if (builder_.is_full()) end_batch();
  }
  names_.clear();
  fields_.clear();
  scratch_.clear();
}

void ObjectCollector::end_batch() {
  if (!builder_.empty()) batches_.push_back(builder_.finish(columns_));
}

std::vector<Batch> ObjectCollector::finish() {
  end_batch();
  return std::move(batches_);
}

}  // namespace setsuna
