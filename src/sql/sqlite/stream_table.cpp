#include "stream_table.hpp"

#include <new>

#include "connection.hpp"
#include "functions.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/window/column_test.hpp"

namespace setsuna::sql {
namespace {

/// What a module is registered with. Its columns are PKEYIDX, the fields, C_TIME and the row list.
struct Declaration {
  [[nodiscard]] int time_position() const { return fields + 1; }
  [[nodiscard]] int list_position() const { return fields + 2; }

  Connection* connection;
  const Window* window;
  int fields;
  std::string text;
};

struct Table : sqlite3_vtab {
  const Declaration* declared;
};

struct Cursor : sqlite3_vtab_cursor {
  explicit Cursor(const Declaration& declaration)
      : sqlite3_vtab_cursor{}, declared(declaration), rows(*declaration.window) {}

  Row row() {
    const int64_t at = backwards ? end - 1 : begin;
    return list != nullptr ? (*list)[static_cast<size_t>(at)] : rows.at(at);
  }

  const Declaration& declared;
  Window::Cursor rows;
  ColumnReader reader;
  const RowList* list = nullptr;
  /// What is left to read: row ids, or places in the list.
  int64_t begin = 0;
  int64_t end = 0;
  bool backwards = false;
};

// A plan's number is an Access. Its text has two letters for each bound: the column and the
// relation.
enum Access { oldest_first, newest_first, listed };
constexpr char by_id = 'i';
constexpr char by_time = 't';

/// The window may be empty when a plan is chosen, so estimates are nominal.
constexpr double nominal_rows = 100'000;

std::optional<Relation> native_relation(unsigned char op) {
  switch (op) {
    case SQLITE_INDEX_CONSTRAINT_EQ: return Relation::equal;
    case SQLITE_INDEX_CONSTRAINT_LT: return Relation::less;
    case SQLITE_INDEX_CONSTRAINT_LE: return Relation::at_most;
    case SQLITE_INDEX_CONSTRAINT_GT: return Relation::greater;
    case SQLITE_INDEX_CONSTRAINT_GE: return Relation::at_least;
    default: return std::nullopt;
  }
}

/// Makes our comparison functions reach `choose_plan` as constraints.
int find_function(sqlite3_vtab* /*table*/, int /*count*/, const char* name, RawFunction* function,
                  void** /*data*/) noexcept {
  const auto comparison = find_comparison(name);
  if (!comparison || comparison->first == Relation::unequal) return 0;
  *function = comparison->second;
  return SQLITE_INDEX_CONSTRAINT_FUNCTION + static_cast<int>(comparison->first);
}

void choose_bounds(const Declaration& declared, sqlite3_index_info& plan) {
  std::string bounds;
  double rows = nominal_rows;
  for (int i = 0; i < plan.nConstraint; ++i) {
    const auto& constraint = plan.aConstraint[i];
    const int function = constraint.op - SQLITE_INDEX_CONSTRAINT_FUNCTION;
    const bool on_time = constraint.iColumn == declared.time_position() && function >= 0;
    const auto relation =
        on_time ? static_cast<Relation>(function) : native_relation(constraint.op);
    if (constraint.usable == 0 || !relation || (!on_time && constraint.iColumn != 0)) continue;
    bounds += {on_time ? by_time : by_id, static_cast<char>('0' + static_cast<int>(*relation))};
    plan.aConstraintUsage[i] = {
        .argvIndex = static_cast<int>(bounds.size() / 2),
        .omit = on_time && relation != Relation::equal ? uint8_t{1} : uint8_t{0}};
    rows = relation == Relation::equal ? 1 : rows / 10 + 1;
  }
  plan.idxStr = sqlite3_mprintf("%s", bounds.c_str());
  plan.needToFreeIdxStr = 1;
  plan.estimatedCost = rows;
  plan.estimatedRows = static_cast<int64_t>(rows);
}

int choose_plan(sqlite3_vtab* table, sqlite3_index_info* plan) noexcept {
  const Declaration& declared = *static_cast<Table*>(table)->declared;
  for (int i = 0; i < plan->nConstraint; ++i) {
    if (plan->aConstraint[i].iColumn != declared.list_position()) continue;
    if (plan->aConstraint[i].usable == 0) return SQLITE_CONSTRAINT;
    plan->aConstraintUsage[i] = {.argvIndex = 1, .omit = 1};
    plan->idxNum = listed;
    plan->estimatedCost = 10;
    return SQLITE_OK;
  }
  choose_bounds(declared, *plan);
  // PKEYIDX is unique, so later terms cannot matter.
  if (plan->nOrderBy > 0 && plan->aOrderBy[0].iColumn == 0) {
    plan->orderByConsumed = 1;
    plan->idxNum = plan->aOrderBy[0].desc != 0 ? newest_first : oldest_first;
  }
  return SQLITE_OK;
}

/// Both built-in columns rise with the row id, so a bound cuts the range at one place.
void narrow(Cursor& cursor, char column, Relation relation, Value bound) {
  if (relation == Relation::equal) {
    narrow(cursor, column, Relation::at_least, bound);
    return narrow(cursor, column, Relation::at_most, bound);
  }
  // SQLite tests PKEYIDX again, by its own rules for a text.
  if (column == by_id && bound.is_text()) return;
  ColumnTest time_test(time_column, relation, bound);
  const bool lower = relation == Relation::greater || relation == Relation::at_least;
  RowId low = cursor.begin;
  RowId high = cursor.end;
  while (low < high) {
    const RowId middle = low + (high - low) / 2;
    const bool passes = column == by_id ? holds(Value(middle), relation, bound) == true
                                        : time_test.passes(cursor.rows.at(middle));
    if (passes == lower) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  (lower ? cursor.begin : cursor.end) = low;
}

int start(sqlite3_vtab_cursor* base, int access, const char* bounds, int count,
          sqlite3_value** values) noexcept {
  auto& cursor = *static_cast<Cursor*>(base);
  cursor.backwards = access == newest_first;
  if (access == listed) {
    cursor.list = static_cast<const RowList*>(sqlite3_value_pointer(values[0], row_list_type));
    cursor.begin = 0;
    cursor.end = cursor.list != nullptr ? std::ssize(*cursor.list) : 0;
    return SQLITE_OK;
  }
  cursor.begin = cursor.declared.window->begin();
  cursor.end = cursor.declared.window->end();
  for (int i = 0; i < count; ++i, bounds += 2) {
    narrow(cursor, bounds[0], static_cast<Relation>(bounds[1] - '0'), from_sqlite(values[i]));
  }
  return SQLITE_OK;
}

int step(sqlite3_vtab_cursor* base) noexcept {
  auto& cursor = *static_cast<Cursor*>(base);
  ++cursor.declared.connection->rows_visited;
  if (cursor.backwards) {
    --cursor.end;
  } else {
    ++cursor.begin;
  }
  return SQLITE_OK;
}

int at_end(sqlite3_vtab_cursor* base) noexcept {
  const auto& cursor = *static_cast<Cursor*>(base);
  return cursor.begin < cursor.end ? 0 : 1;
}

int read_column(sqlite3_vtab_cursor* base, sqlite3_context* context, int position) noexcept {
  auto& cursor = *static_cast<Cursor*>(base);
  if (position == cursor.declared.time_position()) {
    set_result(context, cursor.reader.read(cursor.row(), time_column));
  } else if (position != cursor.declared.list_position()) {
    const ColumnId column = position == 0 ? row_id_column : position - 1;
    set_result(context, cursor.reader.read(cursor.row(), column), SQLITE_STATIC);
  }
  return SQLITE_OK;
}

int read_row_id(sqlite3_vtab_cursor* base, sqlite3_int64* id) noexcept {
  *id = static_cast<Cursor*>(base)->row().id();
  return SQLITE_OK;
}

int connect(sqlite3* handle, void* data, int /*count*/, const char* const* /*arguments*/,
            sqlite3_vtab** table, char** /*error*/) noexcept {
  const auto* declared = static_cast<const Declaration*>(data);
  if (const int status = sqlite3_declare_vtab(handle, declared->text.c_str()); status != SQLITE_OK)
    return status;
  *table = new (std::nothrow) Table{{}, declared};
  return *table != nullptr ? SQLITE_OK : SQLITE_NOMEM;
}

int open(sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) noexcept {
  *cursor = new (std::nothrow) Cursor(*static_cast<Table*>(table)->declared);
  return *cursor != nullptr ? SQLITE_OK : SQLITE_NOMEM;
}

template <typename Own, typename Base>
int destroy(Base* base) noexcept {
  delete static_cast<Own*>(base);
  return SQLITE_OK;
}

// With no xCreate, the module is itself the one table of its name.
constexpr sqlite3_module module{.xConnect = connect,
                                .xBestIndex = choose_plan,
                                .xDisconnect = destroy<Table>,
                                .xOpen = open,
                                .xClose = destroy<Cursor>,
                                .xFilter = start,
                                .xNext = step,
                                .xEof = at_end,
                                .xColumn = read_column,
                                .xRowid = read_row_id,
                                .xFindFunction = find_function};

}  // namespace

void declare_stream(Connection& connection, const Window& window) {
  // Fields get no type, so that SQLite never converts their text.
  std::string text = fmt::format("CREATE TABLE x({} INTEGER, ", row_id_name);
  const Columns& columns = connection.columns_of(window);
  for (size_t id = 0; id < columns.size(); ++id) {
    text += !columns[id].empty() ? quote(columns[id], '"') + ", "
                                 : fmt::format("\"\x01{}\" HIDDEN, ", id);
  }
  text += fmt::format("{}, \"\x01rows\" HIDDEN)", time_name);
  sqlite3_create_module_v2(
      connection.handle(), window.name().c_str(), &module,
      new Declaration{&connection, &window, static_cast<int>(columns.size()), std::move(text)},
      [](void* declared) { delete static_cast<Declaration*>(declared); });
}

}  // namespace setsuna::sql
