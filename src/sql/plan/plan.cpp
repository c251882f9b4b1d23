#include "plan.hpp"

#include <array>

#include "dialect/resolve.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"
#include "syntax/tokens.hpp"

namespace setsuna::sql {
namespace {

/// The first node of a kind with this name, or null.
const Node* find_named(const Node& query, Kind kind, std::string_view name) {
  const Node* found = nullptr;
  any_within(query, [&](const Node& part) {
    const std::string qualified =
        part.label.empty() || kind == Kind::call ? part.text : part.label + "." + part.text;
    if (part.kind == kind && same_name(qualified, name)) found = &part;
    return found != nullptr;
  });
  return found;
}

Error unknown_column(const Node& query, const Node& column, const Connection& connection) {
  Columns aliases;
  const Window* stream = nullptr;
  for_each_within(query, [&](const Node& part) {
    if (part.kind == Kind::item && !part.text.empty()) aliases.push_back(part.text);
    if (part.kind == Kind::stream &&
        (stream == nullptr ||
         same_name(column.label, part.label.empty() ? part.text : part.label))) {
      stream = connection.find_stream(part.text);
    }
  });
  const bool elsewhere = stream == nullptr || stream->find_column(column.text) ||
                         std::ranges::any_of(aliases, [&](const std::string& alias) {
                           return same_name(alias, column.text);
                         });
  return elsewhere ? Error("no such column here: {}", print(column))
                   : stream->no_column(column.text, aliases);
}

/// SQLite's messages name things, and this finds them in the user's text.
Error locate(const Error& error, const Node& query, std::string_view text,
             const Connection& connection) {
  const std::string_view message = error.what();
  std::string_view name = message.substr(std::min(message.size(), message.find(": ") + 2));
  if (message.starts_with("no such column")) {
    // Newer versions quote the name and add a hint.
    name = unquote(name.substr(0, name.find(" - should this be")));
    if (const Node* column = find_named(query, Kind::column, name)) {
      return error_at(text, column->position, unknown_column(query, *column, connection).what());
    }
  }
  if (message.ends_with("()"))
    name = message.substr(message.rfind(' ') + 1, message.size() - message.rfind(' ') - 3);
  const Node* named =
      find_named(query, message.starts_with("ambiguous") ? Kind::column : Kind::call, name);
  return named != nullptr ? error_at(text, named->position, message) : error;
}

}  // namespace

Plan::Plan(Connection& connection, const QuerySpec& spec, Node query, NewestValues& newest)
    : workspace_(connection, *spec.stream) {
  unify_spellings(query, connection);
  for_each_within(query, [&](Node& node) {
    if (node.kind != Kind::field && node.kind != Kind::newest) return;
    const Window& stream =
        node.kind == Kind::field ? *spec.stream : *connection.find_stream(node.label);
    const auto column = stream.find_column(node.text);
    if (!column) throw error_at(spec.text, node.position, stream.no_column(node.text).what());
    if (node.kind == Kind::field) return;
    Newest& kept = newest.try_emplace({&stream, *column}, stream, *column).first->second;
    states_.push_back(&kept);
    node = workspace_.add({print(node), [&kept](const Moment&) { return kept.value(); }});
  });

  // The query as written comes first, as the planner may remove the part that is wrong.
  try {
    program_.emplace(workspace_, query, *spec.stream);
  } catch (const Error& error) {
    throw locate(error, query, spec.text, connection);
  }
  if (spec.evaluation == Evaluation::plain) {
    findings_.cost = Cost::scan;
    return;
  }
  findings_ = maintain_blocks(query, spec.demand, workspace_);
  for (const auto& state : findings_.states) states_.push_back(state.get());
  program_.emplace(workspace_, std::move(query), *spec.stream);
}

void Plan::catch_up(const Moment& moment) {
  try {
    for (State* state : states_) state->advance(moment);
  } catch (const Error&) {
    // Nobody has asked yet. A run that meets the same failure reports it.
    expire();
  }
}

void Plan::expire() {
  for (State* state : states_) state->expire();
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
