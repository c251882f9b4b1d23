#pragma once

#include <map>
#include <optional>
#include <string>

#include "newest.hpp"
#include "planner.hpp"
#include "thresholds.hpp"

namespace setsuna::sql {

/// By stream and column. A plan can be rebuilt from the windows and these cannot, so they outlive
/// it.
using NewestValues = std::map<std::pair<std::string, std::string>, Newest>;
NewestValues watch_newest(const Node& query, const Connection& connection);

/// One way to answer a query: some states, and the program that reads them.
struct Route {
  void run(const Moment& moment, absl::FunctionRef<bool(const ResultRow&)> read) {
    if (thresholds.are_met(moment)) program.run(moment, read);
  }

  Findings findings;
  Thresholds thresholds;
  Program program;
};

/// A query made ready for the columns that its streams have now.
class Plan {
 public:
  /// Throws Error, pointing at the place in the query's text if it can.
  Plan(Connection& connection, const QuerySpec& spec, Node query, NewestValues& newest);

  /// The route whose program gives the answer for this moment. Throws Error.
  Route& reach(const Moment& moment);
  void catch_up(const Moment& moment);
  void expire();

  [[nodiscard]] Cost cost() const { return routes_.front().findings.cost; }
  [[nodiscard]] std::vector<std::string> result_names() const {
    return routes_.front().program.result_names();
  }
  [[nodiscard]] std::string explain() const;

 private:
  void add_route(Evaluation evaluation);
  bool reaches(Findings& findings, const Moment& moment) const;

  Workspace workspace_;
  Node query_;
  Demand demand_;
  /// The best; and from the first moment for which that has no answer, one by indexes alone.
  std::deque<Route> routes_;
};

}  // namespace setsuna::sql
