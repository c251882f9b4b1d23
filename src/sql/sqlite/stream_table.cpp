#include "stream_table.hpp"

#include <array>

#include "connection.hpp"
#include "functions.hpp"
#include "module.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/window/column_test.hpp"

namespace setsuna::sql {
namespace {

/// The table's columns are its arguments, PKEYIDX, the fields and C_TIME.
constexpr int most_arguments = 1 + most_lookup_values;
constexpr int id_position = most_arguments;

struct Declaration {
  [[nodiscard]] int time_position() const { return id_position + fields + 1; }

  Connection* connection;
  const Window* window;
  int fields;
  std::string text;
};

struct Cursor : sqlite3_vtab_cursor {
  explicit Cursor(const Declaration& declaration)
      : sqlite3_vtab_cursor{}, declared(declaration), rows(*declaration.window) {}

  Row at(int64_t place) {
    return picked != nullptr ? reading.run[static_cast<size_t>(place)] : rows.at(place);
  }
  Row row() { return at(reading.backwards ? end - 1 : begin); }
  void enter_run() {
    begin = 0;
    end = std::ssize(reading.run);
  }

  const Declaration& declared;
  Window::Cursor rows;
  ColumnReader reader;
  const PickedRows* picked = nullptr;
  PickedRows::Reading reading;
  /// What is left to read: row ids, or places in the run.
  int64_t begin = 0;
  int64_t end = 0;
};

using Table = Module<Declaration, Cursor>;

// A plan's number is how many arguments it has, plus this flag. Its text has two letters for each
// bound: the column and the relation.
constexpr int newest_first = 0x100;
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

/// Their values follow the arguments. Returns how many rows they may leave.
double choose_bounds(const Declaration& declared, sqlite3_index_info& plan, int arguments) {
  std::string bounds;
  double rows = nominal_rows;
  for (int i = 0; i < plan.nConstraint; ++i) {
    const auto& constraint = plan.aConstraint[i];
    const int function = constraint.op - SQLITE_INDEX_CONSTRAINT_FUNCTION;
    const bool on_time = constraint.iColumn == declared.time_position() && function >= 0;
    const auto relation =
        on_time ? static_cast<Relation>(function) : native_relation(constraint.op);
    if (constraint.usable == 0 || !relation || (!on_time && constraint.iColumn != id_position))
      continue;
    bounds += {on_time ? by_time : by_id, static_cast<char>('0' + static_cast<int>(*relation))};
    plan.aConstraintUsage[i] = {
        .argvIndex = arguments + static_cast<int>(bounds.size() / 2),
        .omit = on_time && relation != Relation::equal ? uint8_t{1} : uint8_t{0}};
    rows = relation == Relation::equal ? 1 : rows / 10 + 1;
  }
  plan.idxStr = sqlite3_mprintf("%s", bounds.c_str());
  plan.needToFreeIdxStr = 1;
  return rows;
}

int choose_plan(sqlite3_vtab* table, sqlite3_index_info* plan) noexcept {
  const int arguments = take_arguments(*plan, most_arguments);
  if (arguments < 0) return SQLITE_CONSTRAINT;
  plan->idxNum = arguments;
  // No plan that leaves the arguments out, as one for the branches of an OR does, may look cheaper.
  plan->estimatedCost = 1;
  const bool in_order_of_arrival = arguments != 1;
  if (!in_order_of_arrival) return SQLITE_OK;

  const double rows = choose_bounds(Table::declaration_of(table), *plan, arguments);
  if (arguments == 0) plan->estimatedCost = rows;
  plan->estimatedRows = static_cast<int64_t>(plan->estimatedCost);
  // PKEYIDX is unique, so later terms cannot matter.
  if (plan->nOrderBy > 0 && plan->aOrderBy[0].iColumn == id_position) {
    plan->orderByConsumed = 1;
    if (plan->aOrderBy[0].desc != 0) plan->idxNum |= newest_first;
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
  if (cursor.begin == cursor.end || (column == by_id && bound.is_text())) return;
  ColumnTest time_test(time_column, relation, bound);
  const bool lower = relation == Relation::greater || relation == Relation::at_least;
  const auto is_past_cut = [&](int64_t place) {
    if (column == by_time) return time_test.passes(cursor.at(place)) == lower;
    const RowId id = cursor.picked != nullptr ? cursor.at(place).id() : place;
    return (holds(Value(id), relation, bound) == true) == lower;
  };
  // Most cuts are at the oldest row or near the newest, so the search starts from those.
  int64_t low = cursor.begin;
  int64_t high = lower && is_past_cut(low) ? low : cursor.end;
  for (int64_t stride = 1; low < high; stride = std::min(2 * stride, high - low)) {
    const int64_t middle = std::max(high - stride, low + (high - low) / 2);
    if (is_past_cut(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  (lower ? cursor.begin : cursor.end) = low;
}

int start(sqlite3_vtab_cursor* base, int number, const char* bounds, int count,
          sqlite3_value** values) noexcept {
  auto& cursor = *static_cast<Cursor*>(base);
  const int arguments = number & ~newest_first;
  cursor.picked = arguments > 0 ? pointer_in<PickedRows>(values[0]) : nullptr;
  cursor.reading.backwards = (number & newest_first) != 0;
  if (cursor.picked != nullptr) {
    std::array<Value, most_lookup_values> key;
    std::transform(values + 1, values + arguments, key.begin(), from_sqlite);
    cursor.reading.run = {};
    cursor.picked->start({key.data(), static_cast<size_t>(arguments) - 1}, cursor.reading);
    cursor.enter_run();
  } else {
    cursor.begin = cursor.declared.window->begin();
    cursor.end = cursor.declared.window->end();
  }
  for (int i = arguments; i < count; ++i, bounds += 2) {
    narrow(cursor, bounds[0], static_cast<Relation>(bounds[1] - '0'), from_sqlite(values[i]));
  }
  return SQLITE_OK;
}

int step(sqlite3_vtab_cursor* base) noexcept {
  auto& cursor = *static_cast<Cursor*>(base);
  ++cursor.declared.connection->rows_visited;
  if (cursor.reading.backwards) {
    --cursor.end;
  } else {
    ++cursor.begin;
  }
  if (cursor.begin == cursor.end && cursor.picked != nullptr) {
    cursor.reading.run = {};
    cursor.picked->resume(cursor.reading);
    cursor.enter_run();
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
  } else if (position >= id_position) {
    const ColumnId column = position == id_position ? row_id_column : position - id_position - 1;
    set_result(context, cursor.reader.read(cursor.row(), column), SQLITE_STATIC);
  }
  return SQLITE_OK;
}

int read_row_id(sqlite3_vtab_cursor* base, sqlite3_int64* id) noexcept {
  *id = static_cast<Cursor*>(base)->row().id();
  return SQLITE_OK;
}

constexpr sqlite3_module methods = Table::completed({.xBestIndex = choose_plan,
                                                     .xFilter = start,
                                                     .xNext = step,
                                                     .xEof = at_end,
                                                     .xColumn = read_column,
                                                     .xRowid = read_row_id,
                                                     .xFindFunction = find_function});

}  // namespace

void declare_stream(Connection& connection, const Window& window) {
  std::string text = "CREATE TABLE x(";
  for (int i = 0; i < most_arguments; ++i) text += fmt::format("\"\x02{}\" HIDDEN, ", i);
  text += fmt::format("{} INTEGER, ", row_id_name);
  // Fields get no type, so that SQLite never converts their text.
  const Columns& columns = connection.columns_of(window);
  for (size_t id = 0; id < columns.size(); ++id) {
    text += !columns[id].empty() ? quote(columns[id], '"') + ", "
                                 : fmt::format("\"\x01{}\" HIDDEN, ", id);
  }
  text += fmt::format("{})", time_name);
  Table::declare(connection.handle(), window.name(), methods,
                 {&connection, &window, static_cast<int>(columns.size()), std::move(text)});
}

}  // namespace setsuna::sql
