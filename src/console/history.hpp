#pragma once

#include <deque>
#include <future>

#include "survey.hpp"

namespace setsuna {

/// The last half hour of all processes' measures, added up, so that a page has them when it opens.
/// It takes them on a thread of its own, until `stop` is raised.
class History {
 public:
  History(const Control& control, const StopFlag& stop);

  /// Those after a time, oldest first. Each has its `time`, this process's `memory`, and by such
  /// names as `input.accepted`, the levels and how fast the totals rose in a second. A zero is left
  /// out.
  [[nodiscard]] Json since(Instant time) const;

 private:
  /// By the name of a measure, and the process and the title of a part.
  using Totals = std::map<std::tuple<std::string, int, std::string>, int64_t>;

  struct Sample {
    Instant time;
    std::map<std::string, double> values;
  };

  /// Gives the levels, and adds the totals.
  static Sample read(const Survey& survey, Totals& totals);
  void follow(const Control& control, const StopFlag& stop);

  mutable std::mutex mutex_;
  std::deque<Sample> samples_;
  std::future<void> thread_;
};

}  // namespace setsuna
