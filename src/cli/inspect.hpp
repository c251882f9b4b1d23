#pragma once

#include "setsuna/config/options.hpp"

namespace setsuna {

/// A failure that is no mistake in the command line: the same command may work a moment later.
class LookFailure : public Error {
 public:
  explicit LookFailure(const Error& error) : Error(error) {}
};

// What `setsuna sql` and `setsuna status` print. Each throws Error.

std::string query_result(const Request& request, OutputForm form);
std::string status(const Request& request, OutputForm form);

}  // namespace setsuna
