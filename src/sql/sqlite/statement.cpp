#include "statement.hpp"

namespace setsuna::sql {

Statement::Statement(Connection& connection, const std::string& text) : connection_(&connection) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(connection.handle(), text.c_str(), -1, &prepared, nullptr) != SQLITE_OK) {
    throw connection.failure();
  }
  handle_.reset(prepared);
}

void Statement::bind(int number, Value value) {
  sqlite3_stmt* const statement = handle_.get();
  switch (value.type()) {
    case Value::Type::null: sqlite3_bind_null(statement, number); break;
    case Value::Type::integer: sqlite3_bind_int64(statement, number, value.integer()); break;
    case Value::Type::real: sqlite3_bind_double(statement, number, value.real()); break;
    case Value::Type::text:
      sqlite3_bind_text(statement, number, value.text().data(),
                        static_cast<int>(value.text().size()), SQLITE_STATIC);
      break;
  }
}

void Statement::bind(int number, Pointer pointer) {
  sqlite3_bind_pointer(handle_.get(), number, const_cast<void*>(pointer.address), pointer.type,
                       nullptr);
}

}  // namespace setsuna::sql
