#include "setsuna/base/error.hpp"

#include <system_error>

namespace setsuna {

Error system_failure(std::string_view attempt, int code) {
  return Error("{}: {}", attempt, std::generic_category().message(code));
}

}  // namespace setsuna
