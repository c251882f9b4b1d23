#include "scope.hpp"

#include "setsuna/base/names.hpp"
#include "traits.hpp"

namespace setsuna::sql {
namespace {

void collect_streams(const Node& source, std::set<const Node*>& visited,
                     std::set<std::string>& streams) {
  if (!visited.insert(&source).second) return;
  for_each_within(source, [&](const Node& part) {
    if (part.kind == Kind::stream) streams.insert(part.text);
    if (part.definition) collect_streams(*part.definition, visited, streams);
  });
}

}  // namespace

Scope Scope::inside(const Node& node) const {
  const Node* select = node.kind == Kind::query ? only_select(node) : &node;
  const Node* from = select != nullptr ? select->find(Kind::from) : nullptr;
  if (from == nullptr) return *this;
  Scope inner = *this;
  inner.sources_.clear();
  for (const Node& part : from->children) {
    if (part.kind != Kind::word && part.kind != Kind::phrase) inner.sources_.push_back(&part);
  }
  // What a table function or a recursive CTE stands for is not known.
  return inner.streams().empty() ? *this : inner;
}

std::set<std::string> Scope::streams(std::string_view qualifier) const {
  const auto named = std::ranges::find_if(sources_, [&](const Node* source) {
    return !qualifier.empty() &&
           same_name(qualifier, source->label.empty() ? source->text : source->label);
  });
  std::set<const Node*> visited;
  std::set<std::string> found;
  for (const Node* source : sources_) {
    if (named == sources_.end() || source == *named) collect_streams(*source, visited, found);
  }
  return found;
}

}  // namespace setsuna::sql
