#pragma once

#include <sqlite3.h>

#include <exception>
#include <string_view>

#include "setsuna/record/value.hpp"

namespace setsuna::sql {

/// A blob counts as a text. The text lasts until SQLite changes the value.
inline Value from_sqlite(sqlite3_value* value) {
  switch (sqlite3_value_type(value)) {
    case SQLITE_NULL: return {};
    case SQLITE_INTEGER: return Value(int64_t{sqlite3_value_int64(value)});
    case SQLITE_FLOAT: return Value(sqlite3_value_double(value));
    default: break;
  }
  // Asked for as text, a field would be copied in order to end it with a zero.
  const auto* bytes = static_cast<const char*>(sqlite3_value_blob(value));
  if (bytes == nullptr) return Value(std::string_view(""));
  return Value(std::string_view(bytes, static_cast<size_t>(sqlite3_value_bytes(value))));
}

/// `lifetime` is SQLITE_STATIC for a text that outlives the statement's run.
inline void set_result(sqlite3_context* context, Value value,
                       sqlite3_destructor_type lifetime = SQLITE_TRANSIENT) {
  switch (value.type()) {
    case Value::Type::null: return sqlite3_result_null(context);
    case Value::Type::integer: return sqlite3_result_int64(context, value.integer());
    case Value::Type::real: return sqlite3_result_double(context, value.real());
    case Value::Type::text:
      return sqlite3_result_text(context, value.text().data(),
                                 static_cast<int>(value.text().size()), lifetime);
  }
}

/// An object on its way through SQLite, which checks its type by name.
struct Pointer {
  const void* address = nullptr;
  const char* type = nullptr;
};

template <typename Object>
Pointer pointer_to(const Object& object) {
  return {&object, Object::pointer_type};
}

/// Null if the value is no such pointer.
template <typename Object>
const Object* pointer_in(sqlite3_value* value) {
  return static_cast<const Object*>(sqlite3_value_pointer(value, Object::pointer_type));
}

/// Keeps exceptions out of SQLite's C frames: one that `work` throws fails the statement.
template <typename Work>
void guarded(sqlite3_context* context, const Work& work) noexcept {
  try {
    work();
  } catch (const std::exception& error) {
    sqlite3_result_error(context, error.what(), -1);
  }
}

}  // namespace setsuna::sql
