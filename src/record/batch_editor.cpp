#include "setsuna/record/batch_editor.hpp"

#include "setsuna/base/names.hpp"

namespace setsuna {

Batch BatchEditor::finish(const Batch& source, std::shared_ptr<const Columns> columns) {
  Batch batch = builder_.finish(std::move(columns));
  batch.tag = source.tag;
  batch.event_times = std::exchange(event_times_, {});
  batch.originals = std::exchange(originals_, {});
  return batch;
}

Batch BatchEditor::select(const Batch& source, std::span<const uint32_t> indexes) {
  for (const uint32_t index : indexes) {
    builder_.add_all(source.view(), index);
    end_record(source, index);
  }
  return finish(source, source.columns);
}

size_t place_of(const Columns& columns, std::string_view name) {
  auto found = std::ranges::find(columns, name);
  if (found == columns.end())
    found = std::ranges::find_if(columns,
                                 [&](const std::string& each) { return same_name(each, name); });
  return static_cast<size_t>(found - columns.begin());
}

const FieldWriter::Plan& FieldWriter::plan_for(const Batch& source) {
  return plans_.get(source.columns, [&](Columns columns) {
    const size_t place = place_of(columns, name_);
    if (place == columns.size()) columns.push_back(name_);
    return Plan(std::make_shared<Columns>(std::move(columns)), place);
  });
}

}  // namespace setsuna
