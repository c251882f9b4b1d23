#include "plan.hpp"

#include <array>

#include "dialect/resolve.hpp"
#include "locate.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna::sql {

NewestValues watch_newest(const Node& query, const Connection& connection) {
  NewestValues values;
  for_each_within(query, [&](const Node& node) {
    if (node.kind == Kind::newest)
      values.try_emplace({node.label, node.text}, *connection.find_stream(node.label), node.text);
  });
  return values;
}

Plan::Plan(Connection& connection, const QuerySpec& spec, Node query, NewestValues& newest)
    : workspace_(connection, *spec.stream), query_(std::move(query)), demand_(spec.demand) {
  unify_spellings(query_, connection);
  for_each_within(query_, [&](Node& node) {
    if (node.kind != Kind::field && node.kind != Kind::newest) return;
    const Window& stream =
        node.kind == Kind::field ? *spec.stream : *connection.find_stream(node.label);
    if (!stream.schema().find(node.text)) throw_no_column(stream, node, spec.text);
    if (node.kind == Kind::field) return;
    Newest& kept = newest.at({node.label, node.text});
    node = workspace_.add({print(node), [&kept](const Moment&) { return kept.value(); }});
  });

  // The query as written comes first, as the planner may remove the part that is wrong.
  try {
    static_cast<void>(Program(workspace_, query_, *spec.stream));
  } catch (const Error& error) {
    throw_located(error, query_, spec.text, connection);
  }
  add_route(spec.evaluation);
}

void Plan::add_route(Evaluation evaluation) {
  Node query = query_;
  Findings findings = evaluation == Evaluation::plain
                          ? Findings{.cost = Cost::scan}
                          : maintain_blocks(query, demand_, evaluation, workspace_);
  routes_.push_back({std::move(findings), Thresholds(workspace_, query),
                     Program(workspace_, std::move(query), workspace_.own_stream())});
}

Route& Plan::reach(const Moment& moment) {
  if (reaches(routes_.front().findings, moment)) return routes_.front();
  if (routes_.size() == 1) add_route(Evaluation::indexed);
  reaches(routes_.back().findings, moment);
  return routes_.back();
}

bool Plan::reaches(Findings& findings, const Moment& moment) const {
  if (findings.follows_record && moment.record->id() + 1 != workspace_.own_stream().end())
    return false;
  try {
    for (const auto& state : findings.states) {
      state->advance(moment);
      if (!state->seek(moment)) return false;
    }
  } catch (const Error&) {
    // The row on which it failed may be another key's.
    if (findings.is_keyed) return false;
    throw;
  }
  return true;
}

void Plan::catch_up(const Moment& moment) {
  for (Route& route : routes_) {
    try {
      reaches(route.findings, moment);
    } catch (const Error&) {
      // Nobody has asked yet. A run that meets the same failure reports it.
    }
  }
  expire();
}

void Plan::expire() {
  for (Route& route : routes_) {
    for (const auto& state : route.findings.states) state->expire();
  }
}

std::string Plan::explain() const {
  constexpr std::array costs{
      "constant, whatever the size of the window", "logarithmic in the size of the window",
      "grows with the rows or groups that it finds", "a scan, which grows with the window"};
  const auto& [findings, thresholds, program] = routes_.front();
  std::string text =
      fmt::format("  runs as: {}\n  cost per record: {}", join(program.describe(), "\n    "),
                  costs[static_cast<size_t>(findings.cost)]);
  if (findings.cost == Cost::constant) {
    text += findings.states.empty() ? "\n    it reads a few rows at most"
                                    : "\n    what it needs is updated as rows enter and leave";
  }
  for (const std::string& reason : findings.reasons) text += "\n    " + reason;
  return text;
}

}  // namespace setsuna::sql
