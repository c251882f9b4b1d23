#include "computed_table.hpp"

#include "connection.hpp"
#include "module.hpp"
#include "values.hpp"

namespace setsuna::sql {
namespace {

struct Declaration {
  Connection* connection;
  std::string text;
};

struct Cursor : sqlite3_vtab_cursor {
  explicit Cursor(const Declaration& declaration) : sqlite3_vtab_cursor{}, declared(declaration) {}

  const Declaration& declared;
  std::unique_ptr<ComputedRows::Reader> rows;
  int64_t place = 0;
};

Cursor& cursor_of(sqlite3_vtab_cursor* base) { return *static_cast<Cursor*>(base); }

int choose_plan(sqlite3_vtab* /*table*/, sqlite3_index_info* plan) noexcept {
  plan->estimatedCost = 10;
  return take_arguments(*plan, 1) == 1 ? SQLITE_OK : SQLITE_CONSTRAINT;
}

int start(sqlite3_vtab_cursor* base, int /*number*/, const char* /*text*/, int /*count*/,
          sqlite3_value** values) noexcept {
  const auto* rows = pointer_in<ComputedRows>(values[0]);
  if (rows == nullptr) return SQLITE_MISUSE;
  cursor_of(base).rows = rows->read();
  cursor_of(base).place = 0;
  return SQLITE_OK;
}

int step(sqlite3_vtab_cursor* base) noexcept {
  Cursor& cursor = cursor_of(base);
  ++cursor.declared.connection->rows_visited;
  ++cursor.place;
  cursor.rows->step();
  return SQLITE_OK;
}

int at_end(sqlite3_vtab_cursor* base) noexcept { return cursor_of(base).rows->at_end() ? 1 : 0; }

int read_column(sqlite3_vtab_cursor* base, sqlite3_context* context, int position) noexcept {
  if (position == 0) return SQLITE_OK;
  guarded(context, [&] {
    set_result(context, cursor_of(base).rows->value(static_cast<size_t>(position) - 1));
  });
  return SQLITE_OK;
}

int read_row_id(sqlite3_vtab_cursor* base, sqlite3_int64* id) noexcept {
  *id = cursor_of(base).place;
  return SQLITE_OK;
}

using Table = Module<Declaration, Cursor>;
constexpr sqlite3_module methods = Table::completed({.xBestIndex = choose_plan,
                                                     .xFilter = start,
                                                     .xNext = step,
                                                     .xEof = at_end,
                                                     .xColumn = read_column,
                                                     .xRowid = read_row_id});

}  // namespace

std::string computed_column(size_t column) { return fmt::format("#{}", column + 1); }

std::string declare_computed_table(Connection& connection, size_t columns) {
  std::string name = fmt::format("#groups{}", columns);
  if (!connection.computed_tables.insert(name).second) return name;
  std::string text = "CREATE TABLE x(\"\x01rows\" HIDDEN";
  for (size_t column = 0; column < columns; ++column)
    text += fmt::format(", \"{}\"", computed_column(column));
  Table::declare(connection.handle(), name, methods, {&connection, text + ")"});
  return name;
}

}  // namespace setsuna::sql
