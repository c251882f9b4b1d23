#pragma once

#include "setsuna/archive/archives.hpp"
#include "setsuna/formats/form.hpp"

namespace setsuna {

/// AlisaLog's reply for a success, with some JSON as its data.
std::string in_envelope(std::string_view data);

/// One request about archived logs, with AlisaLog's parameters. Each answer is JSON.
struct LogRequest {
  /// Does one of AlisaLog's actions, such as `log/list`. A failure is a reply too.
  [[nodiscard]] std::string answer(std::string_view action) const;

  // For the web pages, which may ask about all apps. Each throws Error.

  [[nodiscard]] std::string page(size_t longest_text) const;
  [[nodiscard]] std::string histogram() const;
  /// By the key of each column that is listed.
  [[nodiscard]] std::string lists() const;

  const archive::Archives& archives;
  const Form& form;
  Instant now;
  const StopFlag& stop;
};

}  // namespace setsuna
