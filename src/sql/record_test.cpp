#include "setsuna/sql/record_test.hpp"

#include "dialect/resolve.hpp"
#include "dialect/traits.hpp"
#include "plan/expression.hpp"
#include "setsuna/record/batch_editor.hpp"

namespace setsuna::sql {

struct RecordTest::Parts {
  /// It has no rows, and is there for its columns: those that the condition names.
  Window window{"(the record)", Duration()};
  Connection connection{Duration()};
  Workspace workspace{connection, window};
  Columns named;
  RowFailure failure;
  std::optional<RowFilter> filter;

  ByColumns<std::shared_ptr<const Layout>> layouts;
  std::optional<StoredBatch> batch;
};

RecordTest::RecordTest(const std::string& condition) : parts_(std::make_unique<Parts>()) {
  Node test = read_condition(condition, parts_->connection);
  if (contains(test, Kind::query) || has_aggregate_call(test) || has_window_call(test))
    throw Error("it tests one record, so it can have no subquery and no aggregate");
  Schema& schema = parts_->window.schema();
  for_each_within(test, [&](Node& node) {
    if (node.kind != Kind::column && node.kind != Kind::field) return;
    node = make(Kind::column, node.label.empty() ? node.text : node.label + "." + node.text);
    if (schema.find(node.text)) return;
    schema.await(node.text);
    parts_->named.push_back(node.text);
  });
  parts_->filter.emplace(parts_->workspace, conjuncts(test), parts_->window, &parts_->failure);
}

RecordTest::~RecordTest() = default;

const Columns& RecordTest::named_columns() const { return parts_->named; }

void RecordTest::start(const Batch& batch) {
  Schema& schema = parts_->window.schema();
  schema.forget_texts();
  const auto& layout = parts_->layouts.get(batch.columns, [&](const Columns&) {
    return std::make_shared<Layout>(schema.match(batch.columns));
  });
  parts_->batch = {batch.view(), layout, 0, Instant::min()};
}

bool RecordTest::passes(uint32_t index) {
  const bool passed = parts_->filter->passes({*parts_->batch, index});
  if (parts_->failure.row < 0) return passed;
  throw Error("{}", std::exchange(parts_->failure, {}).message);
}

}  // namespace setsuna::sql
