#include "dialect/resolve.hpp"
#include "dialect/traits.hpp"
#include "result_names.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/sql/rollup_statement.hpp"
#include "syntax/parser.hpp"

namespace setsuna::sql {
namespace {

using Second = AggregateKind::Second;

constexpr std::string_view count_column = "n";

/// As EasyTotal's manual has it, `count(f)` does too.
bool counts_records(const AggregateKind& kind, const Node& call) {
  const std::vector<Node>& arguments = call[0].children;
  return kind.name == "count" &&
         (arguments.empty() || (arguments.size() == 1 && arguments[0].kind == Kind::column));
}

bool is_test(const Node& node) { return relation_of(node) || node.kind == Kind::in; }

/// `a = 1 || b = 2` is good SQL, and compares a with the text of 1 and b.
bool takes_bars_for_or(const Node& node) {
  const auto has_bars = [](const Node& part) { return part.is(Kind::binary, "||"); };
  return (is_test(node) || has_bars(node)) && std::ranges::any_of(node.children, is_test) &&
         any_within(node, has_bars);
}

void refuse_collation(const Node& expression) {
  if (expression.kind == Kind::collate)
    throw Error("a rollup groups and totals values as they are, with no COLLATE; lower() may do");
}

/// Turns expressions of records and aggregates into expressions of a group's columns.
class Splitter {
 public:
  explicit Splitter(RollupStatement& statement) : statement_(statement) {}

  std::string split(Node expression) {
    replace(expression);
    return print(expression);
  }

 private:
  void replace(Node& node) {
    const std::string text = print(node);
    const auto key = std::ranges::find_if(
        statement_.keys, [&](const std::string& each) { return is_same(node, each, text); });
    if (key != statement_.keys.end()) {
      node = column('k', static_cast<size_t>(key - statement_.keys.begin()));
    } else if (const AggregateKind* kind = kind_of(node)) {
      node = total(*kind, node);
    } else if (is_column(node, time_name)) {
      replace(node = make_call("last", node));
    } else if (node.kind == Kind::column) {
      node = column('f', place_among(statement_.last_fields, path_of(node)));
    } else if (is_aggregate_call(node)) {
      throw Error("a rollup has no {}()\n  list() gives the distinct values", node.text);
    } else {
      for (Node& child : node.children) replace(child);
    }
  }

  static bool is_same(const Node& node, const std::string& key, const std::string& text) {
    return contains(node, Kind::string) ? key == text : same_name(key, text);
  }

  static Node column(char letter, size_t number) {
    return make(Kind::column, fmt::format("{}{}", letter, number));
  }

  static size_t place_among(std::vector<std::string>& texts, const std::string& text) {
    const auto place = static_cast<size_t>(std::ranges::find(texts, text) - texts.begin());
    if (place == texts.size()) texts.push_back(text);
    return place;
  }

  Node total(const AggregateKind& kind, const Node& call) {
    const Node* filter = call.find(Kind::filter);
    if (counts_records(kind, call) && filter == nullptr) return make(Kind::column, count_column);
    if (std::ranges::any_of(call.children, has_total))
      throw Error("{}() cannot hold another aggregate", call.text);
    if (!call.label.empty() && kind.name != "count_distinct")
      throw Error("in a rollup, only count() takes DISTINCT");

    RollupStatement::Total total{&kind};
    for (Node& argument : arguments_of(kind, call, total.setting)) {
      refuse_collation(argument);
      if (filter != nullptr)
        argument = make(Kind::case_of, "", make(Kind::when, "", (*filter)[0], argument));
      total.arguments.push_back(print(argument));
    }
    const size_t place = place_among(calls_, print(call));
    if (place == statement_.totals.size()) statement_.totals.push_back(std::move(total));
    return column('t', place);
  }

  static std::vector<Node> arguments_of(const AggregateKind& kind, const Node& call,
                                        std::string& setting) {
    if (counts_records(kind, call)) return {make(Kind::number, "1")};
    std::vector<Node> arguments = call[0].children;
    if (kind.second == Second::setting) {
      if (arguments.size() != 2 || arguments[1].kind != Kind::number)
        throw Error("{}() takes a field and a number", call.text);
      setting = arguments[1].text;
    }
    if (kind.second != Second::none && !arguments.empty()) arguments.pop_back();
    if (arguments.empty() || (arguments.size() > 1 && kind.name != "count_distinct"))
      throw Error("{}() takes one field", call.text);
    return arguments;
  }

  RollupStatement& statement_;
  /// Of the totals.
  std::vector<std::string> calls_;
};

std::string print_head(const Parser::Rollup& rollup) {
  Node select = rollup.select;
  for (Node& item : select[0].children) {
    if (item.kind == Kind::item && item[0].is(Kind::column, item.text)) item.text.clear();
  }
  std::string text =
      "SELECT " + print(select[0]) + " FROM " + print(make(Kind::name, rollup.table));
  for (size_t i = 0; i < rollup.apps.size(); ++i)
    text += (i == 0 ? " FOR " : ", ") + print(make(Kind::name, rollup.apps[i]));
  for (size_t i = 1; i < select.children.size(); ++i) text += " " + print(select[i]);
  return text;
}

/// `FROM app.table` is `FROM table FOR app`.
void split_table(Parser::Rollup& rollup) {
  const std::vector<std::string> parts = split(rollup.table, ".");
  if (parts.empty() || parts.size() > 2 || (parts.size() == 2 && !rollup.apps.empty()))
    throw Error("FROM takes a table, which is a tag's last part, or APP.TABLE without FOR");
  if (parts.size() == 2) rollup.apps = {parts[0]};
  rollup.table = parts.back();
}

std::string of_a_record(const Node& expression, std::string_view clause) {
  if (has_total(expression)) throw Error("{} can have no aggregate; HAVING tests those", clause);
  refuse_collation(expression);
  return print(expression);
}

}  // namespace

Columns RollupStatement::group_columns() const {
  Columns columns;
  for (const auto& [letter, count] :
       {std::pair('k', keys.size()), {'t', totals.size()}, {'f', last_fields.size()}}) {
    for (size_t i = 0; i < count; ++i) columns.push_back(fmt::format("{}{}", letter, i));
  }
  columns.emplace_back(count_column);
  return columns;
}

RollupStatement read_rollup(std::string_view text, Spelling spelling, const Columns& taken) {
  Parser::Rollup rollup = Parser(text, {}, spelling).rollup();
  Node& select = rollup.select;
  if (contains(select, Kind::query) || contains(select, Kind::over) ||
      contains(select, Kind::field))
    throw Error("a rollup can have no subquery, no window function and no :name");
  if (any_within(select, takes_bars_for_or)) throw Error("|| joins texts; between tests, write OR");
  split_table(rollup);
  std::vector<Node> unshown = name_results(select, taken);
  RollupStatement statement{print_head(rollup), rollup.table, rollup.apps, rollup.spans,
                            rollup.save_names};

  resolve_terms(select);
  select[0].children.insert(select[0].children.begin(), unshown.begin(), unshown.end());
  Connection connection{Duration()};
  resolve(select, text, connection);
  if (const Node* where = select.find(Kind::where))
    statement.where = of_a_record((*where)[0], "WHERE");
  if (const Node* terms = select.find(Kind::group_by)) {
    for (const Node& term : terms->children)
      statement.keys.push_back(of_a_record(term, "GROUP BY"));
  }
  Splitter splitter(statement);
  for (const Node& item : select[0].children) {
    if (item.kind == Kind::star) {
      statement.has_star = true;
    } else if (const auto field = excluded_by(item)) {
      statement.excluded.push_back(*field);
    } else {
      statement.results.push_back({item.text, splitter.split(item[0])});
    }
  }
  if (!statement.excluded.empty() && !statement.has_star)
    throw Error("exclude() takes a field out of *, which is not there");
  if (const Node* having = select.find(Kind::having))
    statement.having = splitter.split((*having)[0]);
  return statement;
}

}  // namespace setsuna::sql
