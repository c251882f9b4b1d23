#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string_view>
#include <utility>

namespace setsuna {

/// Something that the user can mend. The message names the place, the cause and the way out.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}

  /// Changes the message, and keeps whatever else a subclass carries.
  void reword(const std::string& message) {
    static_cast<std::runtime_error&>(*this) = std::runtime_error(message);
  }
};

/// "`attempt`: the system's words for `code`".
Error system_failure(std::string_view attempt, int code);

/// Runs `work`, and puts `place` in front of the message of any Error that it throws.
template <typename Work>
decltype(auto) at_place(std::string_view place, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (Error& error) {
    error.reword(fmt::format("{}: {}", place, error.what()));
    throw;
  }
}

}  // namespace setsuna
