#include "setsuna/sql/formulas.hpp"

#include "dialect/resolve.hpp"
#include "dialect/traits.hpp"
#include "plan/expression.hpp"
#include "setsuna/record/batch_editor.hpp"

namespace setsuna::sql {

struct Formulas::Parts {
  Node read(const std::string& text) {
    Node expression = read_condition(text, connection);
    if (contains(expression, Kind::query) || has_aggregate_call(expression) ||
        has_window_call(expression))
      throw Error("it reads one record, so it can have no subquery and no aggregate");
    for_each_within(expression, [&](Node& node) {
      if (node.kind != Kind::column && node.kind != Kind::field) return;
      node = make(Kind::column, path_of(node));
      if (window.schema().find(node.text)) return;
      window.schema().await(node.text);
      named.push_back(node.text);
    });
    return expression;
  }

  [[noreturn]] void fail() { throw Error("{}", std::exchange(failure, {}).message); }

  /// It has no rows, and is there for its columns: those that the expressions name.
  Window window{"(the record)", Duration()};
  Connection connection{Duration()};
  Workspace workspace{connection, window};
  Columns named;
  RowFailure failure;
  std::vector<RowFilter> filters;
  std::vector<RowValue> values;

  ByColumns<std::shared_ptr<const Layout>> layouts;
  std::optional<StoredBatch> batch;
};

Formulas::Formulas(absl::TimeZone zone) : parts_(std::make_unique<Parts>()) {
  parts_->connection.zone = zone;
}

Formulas::~Formulas() = default;

void Formulas::add_condition(const std::string& text) {
  parts_->filters.emplace_back(parts_->workspace, conjuncts(parts_->read(text)), parts_->window,
                               &parts_->failure);
}

size_t Formulas::add_value(const std::string& text) {
  parts_->values.emplace_back(parts_->workspace, parts_->read(text), parts_->window,
                              parts_->failure);
  return parts_->values.size() - 1;
}

const Columns& Formulas::named_columns() const { return parts_->named; }

void Formulas::start(const Batch& batch) {
  Schema& schema = parts_->window.schema();
  schema.forget_texts();
  const auto& layout = parts_->layouts.get(batch.columns, [&](const Columns&) {
    return std::make_shared<Layout>(schema.match(batch.columns));
  });
  parts_->batch = {batch.view(), layout, 0, Instant::min()};
}

bool Formulas::passes(uint32_t index) {
  for (RowFilter& filter : parts_->filters) {
    if (filter.passes({*parts_->batch, index})) continue;
    if (parts_->failure.row >= 0) parts_->fail();
    return false;
  }
  return true;
}

Value Formulas::value(size_t number, uint32_t index) {
  const Value value = parts_->values[number].of({*parts_->batch, index});
  if (parts_->failure.row >= 0) parts_->fail();
  return value;
}

}  // namespace setsuna::sql
