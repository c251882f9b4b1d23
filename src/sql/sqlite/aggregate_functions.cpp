#include <memory>

#include "functions.hpp"
#include "setsuna/aggregate/aggregate.hpp"

namespace setsuna::sql {
namespace {

const AggregateKind& kind_of(sqlite3_context* context) {
  return *static_cast<const AggregateKind*>(sqlite3_user_data(context));
}

/// SQLite keeps a zeroed slot for each group, and calls `finish` for it even after a failure.
Aggregate*& slot_of(sqlite3_context* context) {
  void* const slot = sqlite3_aggregate_context(context, sizeof(void*));
  if (slot == nullptr) throw std::bad_alloc();
  return *static_cast<Aggregate**>(slot);
}

void step(sqlite3_context* context, int count, sqlite3_value** values) {
  guarded(context, [&] {
    const AggregateKind& kind = kind_of(context);
    Aggregate*& aggregate = slot_of(context);
    if (aggregate == nullptr)
      aggregate = kind.make(count > 1 ? from_sqlite(values[1]) : Value()).release();
    if (const Value value = kind.input(from_sqlite(values[0])); !value.is_null())
      aggregate->add(value);
  });
}

void unstep(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
  guarded(context, [&] {
    const Value value = kind_of(context).input(from_sqlite(values[0]));
    if (!value.is_null()) slot_of(context)->remove(value);
  });
}

void current(sqlite3_context* context) {
  guarded(context, [&] {
    if (const Aggregate* aggregate = slot_of(context))
      return set_result(context, aggregate->result());
    // With no rows there was no setting either, and any gives the same result.
    set_result(context, kind_of(context).make(Value(int64_t{1}))->result());
  });
}

void finish(sqlite3_context* context) {
  current(context);
  guarded(context, [&] { delete std::exchange(slot_of(context), nullptr); });
}

}  // namespace

void add_aggregate_functions(Connection& connection) {
  for (const AggregateKind& kind : aggregate_kinds()) {
    // SQLite's own count is right as it is. Only its own min and max can pick the row for a bare
    // column, as in `select host, max(v)`, so those are given a collation instead.
    if (kind.name == "count" || kind.name == "min" || kind.name == "max") continue;
    sqlite3_create_window_function(connection.handle(), std::string(kind.name).c_str(),
                                   kind.arguments, steady, const_cast<AggregateKind*>(&kind), step,
                                   finish, current, unstep, nullptr);
  }
}

}  // namespace setsuna::sql
