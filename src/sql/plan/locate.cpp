#include "locate.hpp"

#include "dialect/scope.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"
#include "syntax/tokens.hpp"

namespace setsuna::sql {
namespace {

struct Sighting {
  const Node* node;
  Scope scope;
};

void find_named(const Node& node, const Scope& scope, Kind kind, std::string_view name,
                std::vector<Sighting>& found) {
  const bool qualified = kind == Kind::column && !node.label.empty();
  if (node.kind == kind && same_name(qualified ? node.label + "." + node.text : node.text, name))
    found.push_back({&node, scope});
  const Scope inner = scope.inside(node);
  for (const Node& child : node.children) find_named(child, inner, kind, name, found);
}

/// Returns if no stream is to blame, as when a subquery hides the column.
void blame_stream(const Node& query, const std::vector<Sighting>& columns, std::string_view text,
                  const Connection& connection) {
  Columns aliases;
  for_each_within(query, [&](const Node& part) {
    if (part.kind == Kind::item && !part.text.empty()) aliases.push_back(part.text);
  });
  for (const Sighting& column : columns) {
    const std::string& name = column.node->text;
    const std::set<std::string> streams = column.scope.streams(column.node->label);
    const auto has_it = [&](const std::string& stream) {
      return connection.find_stream(stream)->schema().find(name).has_value();
    };
    const auto is_it = [&](const std::string& alias) { return same_name(alias, name); };
    if (streams.empty() || std::ranges::any_of(streams, has_it)) continue;
    std::erase_if(aliases, is_it);
    throw_no_column(*connection.find_stream(*streams.begin()), *column.node, text, aliases);
  }
}

}  // namespace

void throw_no_column(const Window& stream, const Node& name, std::string_view text,
                     Columns aliases) {
  UnknownColumn error = stream.no_column(name.text, std::move(aliases));
  const char* hint =
      text[name.position] == '"' ? "\n  double quotes name a column; a text takes single ones" : "";
  error.reword(error_at(text, name.position, error.what() + std::string(hint)).what());
  throw error;
}

void throw_located(const Error& error, const Node& query, std::string_view text,
                   const Connection& connection) {
  const std::string_view message = error.what();
  std::string_view name = message.substr(std::min(message.size(), message.find(": ") + 2));
  // Newer versions quote the name and add a hint.
  name = unquote(name.substr(0, name.find(" - should this be")));
  if (message.ends_with("()"))
    name = message.substr(message.rfind(' ') + 1, message.size() - message.rfind(' ') - 3);

  const bool no_column = message.starts_with("no such column");
  std::vector<Sighting> found;
  find_named(query, Scope(query),
             no_column || message.starts_with("ambiguous") ? Kind::column : Kind::call, name,
             found);
  if (no_column) blame_stream(query, found, text, connection);
  if (found.empty()) throw error;
  const bool for_trend = same_name(name, time_name) && any_within(query, [](const Node& part) {
                           return part.is(Kind::call, "rate") || part.is(Kind::call, "slope");
                         });
  throw error_at(text, found[0].node->position,
                 for_trend ? fmt::format("{}; rate() and slope() need that of their rows", message)
                           : std::string(message));
}

}  // namespace setsuna::sql
