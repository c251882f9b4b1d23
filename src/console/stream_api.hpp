#pragma once

#include <atomic>

#include "setsuna/engine/control.hpp"
#include "setsuna/inspect/ad_hoc_query.hpp"

namespace setsuna {

/// Looks at the streams for the web pages, on the thread that asks. Each answer is JSON, and each
/// throws Error.
class StreamApi {
 public:
  /// A `timeout` of zero stands for a minute.
  StreamApi(Control& control, Duration timeout, const StopFlag& stop);

  [[nodiscard]] std::string list() const;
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
  Duration timeout_;
  const StopFlag& stop_;
  std::atomic<int> running_ = 0;
};

}  // namespace setsuna
