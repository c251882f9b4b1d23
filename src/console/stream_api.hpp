#pragma once

#include <atomic>

#include "setsuna/engine/control.hpp"
#include "setsuna/inspect/ad_hoc_query.hpp"

namespace setsuna {

/// In bytes. A browser would freeze over much more.
constexpr size_t longest_shown_text = 100'000;

/// Looks at the streams for the web pages, on the thread that asks. Each answer is JSON, and each
/// throws Error.
class StreamApi {
 public:
  StreamApi(Control& control, const StopFlag& stop) : control_(control), stop_(stop) {}

  [[nodiscard]] std::string list() const;
  /// For each step that has a number: its start, and their average, least and most.
  [[nodiscard]] std::string series(std::string_view stream, std::string_view column,
                                   Duration step) const;
  /// The first rows of a query. Values are texts, so that a browser does not round them.
  std::string rows(std::string_view sql);
  /// All of them, as one text.
  std::string csv(std::string_view sql);

 private:
  using Write =
      absl::FunctionRef<std::string(AdHocQuery&, const std::vector<std::string>& warnings)>;

  [[nodiscard]] Snapshot look() const;
  std::string within_limits(std::string_view sql, Write write);

  Control& control_;
  const StopFlag& stop_;
  std::atomic<int> running_ = 0;
};

}  // namespace setsuna
