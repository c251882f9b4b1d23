#include <memory>

#include "functions.hpp"
#include "setsuna/aggregate/aggregate.hpp"
#include "setsuna/record/timestamp.hpp"

namespace setsuna::sql {
namespace {

using Second = AggregateKind::Second;

const AggregateKind& kind_of(sqlite3_context* context) {
  return *static_cast<const AggregateKind*>(sqlite3_user_data(context));
}

/// SQLite keeps a zeroed slot for each group, and calls `finish` for it even after a failure.
Aggregate*& slot_of(sqlite3_context* context) {
  void* const slot = sqlite3_aggregate_context(context, sizeof(void*));
  if (slot == nullptr) throw std::bad_alloc();
  return *static_cast<Aggregate**>(slot);
}

/// Adds or removes a row's value, unless it lacks that or its time.
void change(sqlite3_context* context, sqlite3_value** values,
            void (Aggregate::*how)(Value, Instant)) {
  guarded(context, [&] {
    const AggregateKind& kind = kind_of(context);
    const Value second = kind.second == Second::none ? Value() : from_sqlite(values[1]);
    Aggregate*& aggregate = slot_of(context);
    if (aggregate == nullptr) aggregate = kind.make(second).release();
    const Value value = kind.input(from_sqlite(values[0]));
    const auto time = kind.second == Second::time ? to_instant(second) : Instant();
    if (!value.is_null() && time) (aggregate->*how)(value, *time);
  });
}

void step(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
  change(context, values, &Aggregate::add);
}

void unstep(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
  change(context, values, &Aggregate::remove);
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
    sqlite3_create_window_function(
        connection.handle(), std::string(kind.name).c_str(), kind.second == Second::none ? 1 : 2,
        steady, const_cast<AggregateKind*>(&kind), step, finish, current, unstep, nullptr);
  }
}

}  // namespace setsuna::sql
