#include "named_windows.hpp"

#include <span>

#include "setsuna/base/names.hpp"

namespace setsuna::sql {
namespace {

/// A definition is a phrase: name, AS, window. It may build on an earlier one.
void expand(Node& window, std::span<const Node> definitions) {
  const Node* base = window.find(Kind::name);
  if (base == nullptr) return;
  const auto found = std::ranges::find_if(
      definitions, [&](const Node& each) { return same_name(each[0].text, base->text); });
  if (found == definitions.end()) return;
  Node inherited = (*found)[2];
  expand(inherited, {definitions.begin(), found});
  window.erase(Kind::name);
  window.children.insert(window.children.begin(), inherited.children.begin(),
                         inherited.children.end());
}

}  // namespace

void inline_windows(Node& user, const Node& select) {
  const Node* clause = select.find(Kind::windows);
  if (clause == nullptr) return;
  if (user.kind == Kind::over) {
    if (user[0].kind == Kind::name) user[0] = make(Kind::window, "", std::move(user[0]));
    expand(user[0], clause->children);
  }
  for (Node& child : user.children) {
    if (child.kind != Kind::query) inline_windows(child, select);
  }
}

}  // namespace setsuna::sql
