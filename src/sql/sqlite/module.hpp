#pragma once

#include <sqlite3.h>

#include <new>
#include <string>

namespace setsuna::sql {

/// The parts of a virtual table that only make and free things.
///
/// `Declaration::text` is its CREATE TABLE, and a `Cursor` is made from a declaration.
template <typename Declaration, typename Cursor>
struct Module {
  struct Table : sqlite3_vtab {
    const Declaration* declared;
  };

  static const Declaration& declaration_of(sqlite3_vtab* table) {
    return *static_cast<Table*>(table)->declared;
  }

  /// Adds those parts to `methods`. With no xCreate, a module is itself the one table of its name.
  static constexpr sqlite3_module completed(sqlite3_module methods) {
    methods.xConnect = connect;
    methods.xDisconnect = destroy<Table>;
    methods.xOpen = open;
    methods.xClose = destroy<Cursor>;
    return methods;
  }

  static void declare(sqlite3* handle, const std::string& name, const sqlite3_module& methods,
                      Declaration declaration) {
    sqlite3_create_module_v2(handle, name.c_str(), &methods,
                             new Declaration(std::move(declaration)),
                             [](void* declared) { delete static_cast<Declaration*>(declared); });
  }

 private:
  static int connect(sqlite3* handle, void* data, int /*count*/, const char* const* /*arguments*/,
                     sqlite3_vtab** table, char** /*error*/) noexcept {
    const auto* declared = static_cast<const Declaration*>(data);
    const int status = sqlite3_declare_vtab(handle, declared->text.c_str());
    if (status != SQLITE_OK) return status;
    *table = new (std::nothrow) Table{{}, declared};
    return *table != nullptr ? SQLITE_OK : SQLITE_NOMEM;
  }

  static int open(sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) noexcept {
    *cursor = new (std::nothrow) Cursor(declaration_of(table));
    return *cursor != nullptr ? SQLITE_OK : SQLITE_NOMEM;
  }

  template <typename Own, typename Base>
  static int destroy(Base* base) noexcept {
    delete static_cast<Own*>(base);
    return SQLITE_OK;
  }
};

/// Has SQLite pass the arguments of `table(a, b, …)` to xFilter. They fill the first `most`
/// columns, which are hidden. Returns how many there are, or -1 if this plan cannot have them all.
inline int take_arguments(sqlite3_index_info& plan, int most) {
  int count = 0;
  for (int i = 0; i < plan.nConstraint; ++i) {
    const auto& constraint = plan.aConstraint[i];
    if (constraint.op != SQLITE_INDEX_CONSTRAINT_EQ || constraint.iColumn < 0 ||
        constraint.iColumn >= most)
      continue;
    if (constraint.usable == 0) return -1;
    plan.aConstraintUsage[i] = {.argvIndex = constraint.iColumn + 1, .omit = 1};
    ++count;
  }
  return count;
}

}  // namespace setsuna::sql
