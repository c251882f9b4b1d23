#pragma once

#include "history.hpp"
#include "setsuna/formats/form.hpp"
#include "stream_api.hpp"

namespace setsuna {

/// What the web pages ask under `/console/`. It changes with them, and is promised to nobody else.
/// Any thread may use it.
class PageApi {
 public:
  PageApi(Control& control, const StopFlag& stop);

  /// As JSON. A failure is `{"status": "error", "message": …}`, as in the API of tasks.
  std::string answer(std::string_view action, const Form& form);

 private:
  std::string perform(std::string_view action, const Form& form);
  [[nodiscard]] Json overview(const Form& form) const;
  [[nodiscard]] Json rule(const Form& form) const;

  Control& control_;
  const StopFlag& stop_;
  History history_;
  StreamApi streams_;
};

}  // namespace setsuna
