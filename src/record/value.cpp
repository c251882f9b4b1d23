#include "setsuna/record/value.hpp"

#include <fmt/core.h>

namespace setsuna {

std::string to_text(Value value) {
  switch (value.type()) {
    case Value::Type::integer: return std::to_string(value.integer());
    case Value::Type::real: return fmt::format("{:.15g}", value.real());
    case Value::Type::text: return std::string(value.text());
    case Value::Type::null: break;
  }
  return "";
}

}  // namespace setsuna
