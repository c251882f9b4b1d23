#pragma once

#include <map>
#include <optional>
#include <string>

#include "newest.hpp"
#include "planner.hpp"

namespace setsuna::sql {

/// By stream and column. A plan can be rebuilt from the windows and these cannot, so they outlive
/// it.
using NewestValues = std::map<std::pair<std::string, std::string>, Newest>;
NewestValues watch_newest(const Node& query, const Connection& connection);

/// A query made ready for the columns that its streams have now.
class Plan {
 public:
  /// Throws Error, pointing at the place in the query's text if it can.
  Plan(Connection& connection, const QuerySpec& spec, Node query, NewestValues& newest);

  void run(const Moment& moment, absl::FunctionRef<bool(const ResultRow&)> read) {
    for (const auto& state : findings_.states) state->advance(moment);
    program_->run(moment, read);
  }
  void catch_up(const Moment& moment);
  void expire();

  [[nodiscard]] Cost cost() const { return findings_.cost; }
  [[nodiscard]] std::vector<std::string> result_names() const { return program_->result_names(); }
  [[nodiscard]] std::string explain() const;

 private:
  Workspace workspace_;
  Findings findings_;
  std::optional<Program> program_;
};

}  // namespace setsuna::sql
