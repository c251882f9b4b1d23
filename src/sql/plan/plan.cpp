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
    : workspace_(connection, *spec.stream) {
  unify_spellings(query, connection);
  for_each_within(query, [&](Node& node) {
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
    program_.emplace(workspace_, query, *spec.stream);
  } catch (const Error& error) {
    throw_located(error, query, spec.text, connection);
  }
  if (spec.evaluation == Evaluation::plain) {
    findings_.cost = Cost::scan;
    return;
  }
  findings_ = maintain_blocks(query, spec.demand, workspace_);
  program_.emplace(workspace_, std::move(query), *spec.stream);
}

void Plan::catch_up(const Moment& moment) {
  try {
    for (const auto& state : findings_.states) state->advance(moment);
  } catch (const Error&) {
    // Nobody has asked yet. A run that meets the same failure reports it.
    expire();
  }
}

void Plan::expire() {
  for (const auto& state : findings_.states) state->expire();
}

std::string Plan::explain() const {
  constexpr std::array costs{"constant, whatever the size of the window",
                             "logarithmic in the size of the window",
                             "a scan, which grows with the window"};
  std::string text =
      fmt::format("  runs as: {}\n  cost per record: {}", join(program_->describe(), "\n    "),
                  costs[static_cast<size_t>(findings_.cost)]);
  if (findings_.cost == Cost::constant) {
    text += findings_.states.empty() ? "\n    it reads a few rows at most"
                                     : "\n    what it needs is updated as rows enter and leave";
  }
  for (const std::string& reason : findings_.reasons) text += "\n    " + reason;
  return text;
}

}  // namespace setsuna::sql
