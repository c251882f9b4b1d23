#include "result_names.hpp"

#include "dialect/traits.hpp"
#include "setsuna/base/names.hpp"

namespace setsuna::sql {
namespace {

/// What an item is called, and what if that clashes.
std::pair<std::string, std::string> default_names(const Node& expression) {
  if (expression.kind == Kind::column) return {path_of(expression), path_of(expression)};
  if (kind_of(expression) == nullptr) return {print(expression), print(expression)};
  std::vector<std::string> fields;
  std::vector<std::string> all{expression.text};
  for (const Node& argument : expression[0].children) {
    if (argument.kind == Kind::column) fields.push_back(path_of(argument));
    if (argument.kind == Kind::column || argument.kind == Kind::number)
      all.push_back(path_of(argument));
  }
  return {fields.empty() ? expression.text : join(fields, "_"), join(all, "_")};
}

void resolve_term(Node& term, const Node& select) {
  const std::vector<Node>& items = select[0].children;
  const Node* item = item_named(select, term);
  if (const auto place = integer_literal(term)) {
    if (*place < 1 || *place > std::ssize(items) || items[*place - 1].kind != Kind::item)
      throw Error("GROUP BY {} is the place of no result", *place);
    item = &items[*place - 1];
  } else if (item == nullptr || has_total(*item)) {
    return;
  }
  term = (*item)[0];
}

std::vector<Node> unshown_terms(Node select) {
  resolve_terms(select);
  std::vector<Node> unshown;
  const Node* const terms = select.find(Kind::group_by);
  if (terms == nullptr) return unshown;
  for (const Node& term : terms->children) {
    const auto shows = [&](const Node& item) {
      return item.kind == Kind::item && same_name(print(item[0]), print(term));
    };
    if (std::ranges::none_of(select[0].children, shows) && std::ranges::none_of(unshown, shows))
      unshown.push_back(make(Kind::item, "", term));
  }
  return unshown;
}

}  // namespace

const AggregateKind* kind_of(const Node& call) {
  if (call.kind != Kind::call) return nullptr;
  const bool counts_distinct = call.text == "dist" || (call.text == "count" && !call.label.empty());
  return find_tally(counts_distinct ? "count_distinct" : call.text);
}

bool has_total(const Node& expression) {
  return any_within(expression, [](const Node& node) { return kind_of(node) != nullptr; });
}

void resolve_terms(Node& select) {
  Node* const terms = select.find(Kind::group_by);
  if (terms == nullptr) return;
  for (Node& term : terms->children) resolve_term(term, select);
}

std::optional<std::string> excluded_by(const Node& item) {
  if (item.kind != Kind::item || !item[0].is(Kind::call, "exclude")) return std::nullopt;
  const std::vector<Node>& arguments = item[0][0].children;
  if (arguments.size() != 1 || arguments[0].kind != Kind::column || !item.text.empty())
    throw Error("exclude() takes one field, and has no name");
  return path_of(arguments[0]);
}

std::vector<Node> name_results(Node& select, const Columns& taken) {
  std::vector<Node> unshown = unshown_terms(select);
  Columns given = taken;
  std::vector<Node*> unnamed;
  for (auto* items : {&unshown, &select[0].children}) {
    for (Node& item : *items) {
      if (item.kind == Kind::star || excluded_by(item)) continue;
      if (has_name(given, item.text)) throw Error("the row has a column {} already", item.text);
      item.text.empty() ? unnamed.push_back(&item) : given.push_back(item.text);
    }
  }

  Columns wanted = given;
  for (const Node* item : unnamed) wanted.push_back(default_names((*item)[0]).first);
  Columns names = given;
  for (const Node* item : unnamed) {
    const auto [usual, longer] = default_names((*item)[0]);
    const auto is_it = [&name = usual](const std::string& other) { return same_name(name, other); };
    names.push_back(std::ranges::count_if(wanted, is_it) > 1 ? longer : usual);
  }
  names = made_unique(std::move(names));
  for (size_t i = 0; i < unnamed.size(); ++i) unnamed[i]->text = names[given.size() + i];
  return unshown;
}

}  // namespace setsuna::sql
