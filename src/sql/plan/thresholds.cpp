#include "thresholds.hpp"

#include "dialect/traits.hpp"
#include "expression.hpp"

namespace setsuna::sql {

Thresholds::Thresholds(Workspace& workspace, const Node& query) {
  const Node* select = only_select(query);
  if (select == nullptr || aggregates(*select)) return;
  if (const Node* source = only_source(*select); source != nullptr && source->kind == Kind::derived)
    *this = Thresholds(workspace, (*source)[0]);
  const Node* where = select->find(Kind::where);
  if (where == nullptr) return;
  for (const Node& condition : conjuncts((*where)[0])) {
    const auto relation = relation_of(condition);
    if (!relation || condition[0].kind != Kind::parameter || condition[1].kind != Kind::number)
      continue;
    Scalar number(workspace, condition[1], workspace.own_stream());
    number.update({});
    tests_.push_back(
        {&workspace.parameter(Workspace::number_of(condition[0])), *relation, number.value()});
  }
}

}  // namespace setsuna::sql
