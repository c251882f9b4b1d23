#include "expression.hpp"

#include "dialect/traits.hpp"
#include "setsuna/base/names.hpp"

namespace setsuna::sql {
namespace {

bool identical(Value a, Value b) {
  return a.type() == b.type() && (a.is_null() || holds(a, Relation::equal, b) == true);
}

/// The argument of a `to_number`, or else the node itself.
const Node& inside_to_number(const Node& node) {
  return node.is(Kind::call, "to_number") && node[0].children.size() == 1 ? node[0][0] : node;
}

std::optional<ColumnTest> direct_test(Workspace& workspace, const Node& condition,
                                      const Window& stream) {
  const auto relation = relation_of(condition);
  if (!relation) return std::nullopt;
  const Node& constant = condition[1];
  const Node& column =
      constant.kind == Kind::number ? inside_to_number(condition[0]) : condition[0];
  if (column.kind != Kind::column ||
      (constant.kind != Kind::number && constant.kind != Kind::string)) {
    return std::nullopt;
  }
  Scalar value(workspace, constant, stream);
  value.update({});
  return ColumnTest(stream.column(column.text), *relation, value.value());
}

}  // namespace

Scalar::Scalar(Workspace& workspace, const Node& expression, const Window& stream) {
  const Node& inner = inside_to_number(expression);
  if (inner.kind == Kind::field && (&inner == &expression || same_name(inner.text, row_id_name))) {
    field_ = stream.column(inner.text);
  } else {
    program_.emplace(workspace, make_query(make_select(expression)), stream);
  }
  if (depends_on_now(expression)) varies_ = Varies::with_time;
  if (contains(expression, Kind::field) || contains(expression, Kind::parameter))
    varies_ = Varies::always;
}

bool Scalar::update(const Moment& moment) {
  if (computed_at_ &&
      (varies_ == Varies::never || (varies_ == Varies::with_time && computed_at_ == moment.now))) {
    return false;
  }
  bool changed = !computed_at_;
  const auto take = [&](Value value) {
    changed = changed || !identical(value, value_.get());
    value_.assign(value);
    return false;
  };
  if (field_) {
    take(reader_.read(*moment.record, *field_));
  } else {
    program_->run(moment, [&](const Statement& row) { return take(row.value(0)); });
  }
  computed_at_ = moment.now;
  return changed;
}

RowValue::RowValue(Workspace& workspace, Node expression, const Window& stream, RowFailure* failure)
    : failure_(failure) {
  if (const Node& column = inside_to_number(expression); column.kind == Kind::column) {
    column_ = stream.column(column.text);
    as_number_ = &column != &expression;
  } else if (const auto integer = integer_literal(expression)) {
    constant_ = Value(*integer);
  } else {
    for_each_within(expression, [](Node& node) {
      if (node.kind == Kind::column) node.kind = Kind::field;
    });
    computed_.emplace(workspace, expression, stream);
  }
}

Value RowValue::compute(Row row) {
  try {
    // At the row's own time, so that it gives the same value when the row leaves.
    computed_->update({row.time(), row});
    return computed_->value();
  } catch (const Error& error) {
    if (failure_ == nullptr) return Value(int64_t{1});
    if (row.id() > failure_->row) *failure_ = {row.id(), error.what()};
    return {};
  }
}

RowFilter::RowFilter(Workspace& workspace, const std::vector<Node>& conditions,
                     const Window& stream, RowFailure* failure) {
  std::vector<Node> others;
  for (const Node& condition : conditions) {
    if (auto test = direct_test(workspace, condition, stream)) {
      tests_.push_back(std::move(*test));
    } else {
      others.push_back(condition);
    }
  }
  if (!others.empty())
    others_.emplace(workspace, one_if(all_of(std::move(others))), stream, failure);
}

}  // namespace setsuna::sql
