#pragma once

#include <sqlite3.h>

#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "connection.hpp"
#include "setsuna/record/order.hpp"
#include "values.hpp"

namespace setsuna::sql {

void add_value_functions(Connection& connection);
void add_time_functions(Connection& connection);
void add_unix_time_functions(Connection& connection);
void add_aggregate_functions(Connection& connection);

/// The collations that put `9` before `10`, with words last and with words first.
constexpr const char* ascending_collation = "numbers_first";
constexpr const char* max_collation = "words_first";

/// The function that compares two values by their run-time types.
std::string_view comparison_name(Relation relation);
using RawFunction = void (*)(sqlite3_context*, int, sqlite3_value**);
std::optional<std::pair<Relation, RawFunction>> find_comparison(std::string_view name);

/// Throws Error unless DATEADD and DATEDIFF know the unit.
void check_time_unit(std::string_view unit);
/// The same for a format of `from_unixtime`.
void check_unix_time_format(std::string_view format);

class Arguments {
 public:
  Arguments(sqlite3_value** values, int count) : values_(values, static_cast<size_t>(count)) {}

  Value operator[](size_t index) const { return from_sqlite(values_[index]); }
  [[nodiscard]] size_t size() const { return values_.size(); }

 private:
  std::span<sqlite3_value*> values_;
};

/// The same result for the same arguments, within one run.
constexpr int steady = SQLITE_UTF8 | SQLITE_DETERMINISTIC;

/// Registers `Value body(Arguments)`, which may keep state. A `count` of -1 allows any number.
template <typename Body>
void add_function(Connection& connection, std::string_view name, int count, Body body,
                  int flags = steady) {
  const RawFunction call = [](sqlite3_context* context, int given, sqlite3_value** values) {
    Body& self = *static_cast<Body*>(sqlite3_user_data(context));
    guarded(context, [&] { set_result(context, self(Arguments(values, given))); });
  };
  const auto destroy = [](void* self) { delete static_cast<Body*>(self); };
  sqlite3_create_function_v2(connection.handle(), std::string(name).c_str(), count, flags,
                             new Body(std::move(body)), call, nullptr, nullptr, destroy);
}

}  // namespace setsuna::sql
