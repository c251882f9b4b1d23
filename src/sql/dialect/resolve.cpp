#include "resolve.hpp"

#include <absl/strings/ascii.h>

#include <unordered_map>

#include "named_windows.hpp"
#include "setsuna/aggregate/aggregate.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/regex.hpp"
#include "sqlite/functions.hpp"
#include "syntax/parser.hpp"
#include "time_tests.hpp"
#include "traits.hpp"

namespace setsuna::sql {
namespace {

constexpr size_t most_ctes = 1000;
/// SQLite and the planner write a CTE out wherever it is named, which can double at each level.
constexpr int64_t most_repeated_nodes = 100'000;

/// In HAVING a result's name means that result, even if a column has the name too. Otherwise
/// `select avg(v) v ... having v > 5` would test the `v` of some one row.
void expand_aliases(Node& node, const Node& select) {
  if (const Node* item = item_named(select, node)) {
    node = duplicate((*item)[0]);
  } else if (node.kind != Kind::query && !is_aggregate_call(node)) {
    for (Node& child : node.children) expand_aliases(child, select);
  }
}

void note_direction(Node& source) {
  const Node* query = query_behind(source);
  const Node* order = query != nullptr ? query->find(Kind::order_by) : nullptr;
  source.descending = order != nullptr && (*order)[0].text == "DESC";
}

void inline_all_windows(Node& query) {
  for (Node& select : query.children) {
    if (select.kind != Kind::select) continue;
    inline_windows(select[0], select);
    if (Node* order = query.find(Kind::order_by)) inline_windows(*order, select);
  }
}

void resolve_aggregate(const AggregateKind& kind, std::vector<Node>& arguments) {
  if (arguments.size() == 2 && arguments[1].kind == Kind::number)
    kind.make(Value(arguments[1].text));
  if (kind.second != AggregateKind::Second::time) return;
  if (arguments.size() > 1)
    throw Error("{}() takes one argument, and goes by C_TIME\n  --time makes that a column's time",
                kind.name);
  // The time is that of the row which the value comes from.
  Node time{
      .kind = Kind::column, .text = std::string(time_name), .position = arguments[0].position};
  for_each_within(arguments[0], [&](const Node& part) {
    if (part.kind == Kind::column && time.label.empty()) time.label = part.label;
  });
  arguments.push_back(std::move(time));
}

class Resolver {
 public:
  Resolver(std::string_view text, Connection& connection) : text_(text), connection_(connection) {}

  void resolve(Node& node) {
    const size_t outer_ctes = ctes_.size();
    ++nodes_;
    if (Node* with = node.find(Kind::with)) declare(*with);
    for (Node& child : node.children) {
      if (child.kind != Kind::with) resolve(child);
    }
    ctes_.resize(outer_ctes);
    try {
      resolve_one(node);
    } catch (Error& error) {
      error.reword(error_at(text_, node.position, error.what()).what());
      throw;
    }
  }

 private:
  struct Cte {
    std::string name;
    std::shared_ptr<const Node> definition;
    /// With the CTEs that it names written out.
    int64_t nodes = 0;
  };

  /// All the names of a WITH are in scope in each of its queries.
  void declare(Node& with) {
    size_t index = ctes_.size();
    for (const Node& cte : with.children) ctes_.push_back({cte.text});
    if (ctes_.size() > most_ctes)
      throw Error("the query has too many CTEs; the limit is {}", most_ctes);
    for (Node& cte : with.children) {
      const int64_t before = nodes_ + repeated_nodes_;
      resolve(cte.children.back());
      ctes_[index].nodes = nodes_ + repeated_nodes_ - before;
      if (cte.find(Kind::list) == nullptr)
        ctes_[index].definition = std::make_shared<Node>(cte.children.back());
      ++index;
    }
  }

  void resolve_one(Node& node) {
    if (node.kind == Kind::table) resolve_table(node);
    if (node.kind == Kind::call) resolve_call(node);
    if (node.kind == Kind::field && same_name(node.text, time_name)) node = make_call("now");
    if (node.kind == Kind::binary && node.text.ends_with("REGEXP") &&
        node[1].kind == Kind::string) {
      node.position = node[1].position;
      static_cast<void>(Regex(node[1].text));
    }
    if (relation_of(node)) normalize_time_test(node);
    if (node.kind == Kind::table || node.kind == Kind::derived) note_direction(node);
    if (node.kind == Kind::query) inline_all_windows(node);
    if (Node* having = node.find(Kind::having)) expand_aliases(*having, node);
  }

  void resolve_table(Node& table) {
    if (!table.children.empty()) {
      if (is_one_of(lower_ascii(table.text), {"json_each", "json_tree"})) return;
      throw Error("no such table function: {}", table.text);
    }
    const auto cte = std::find_if(ctes_.rbegin(), ctes_.rend(), [&](const Cte& each) {
      return same_name(each.name, table.text);
    });
    if (cte != ctes_.rend()) {
      table.definition = cte->definition;
      if ((repeated_nodes_ += cte->nodes) > most_repeated_nodes)
        throw Error("the query is too long with its CTEs written out");
    } else {
      table.kind = Kind::stream;
      table.text = stream(table.text).name();
    }
  }

  [[nodiscard]] const Window& stream(const std::string& name) const {
    if (const Window* window = connection_.open_stream(name)) return *window;
    std::vector<std::string> names;
    for (const Window* window : connection_.streams()) names.push_back(window->name());
    throw Error("there is no stream {}\n  {}The streams are: {}", name, did_you_mean(name, names),
                join(names, " "));
  }

  void resolve_call(Node& call) const {
    std::vector<Node>& arguments = call[0].children;
    if (arguments.empty()) return;
    Node& first = arguments.front();
    if (arguments.size() > 1 && is_one_of(call.text, {"min", "max"})) {
      call.text = call.text == "min" ? "least" : "greatest";
    } else if (is_one_of(call.text, {"dateadd", "datediff", "date_trunc"})) {
      if (first.kind == Kind::column) first.kind = Kind::string;
      if (first.kind == Kind::string) check_time_unit(first.text);
    } else if (call.text == "from_unixtime" && arguments.size() == 2) {
      if (arguments[1].kind == Kind::string) check_unix_time_format(arguments[1].text);
    } else if (call.text == "newest") {
      if (arguments.size() > 1 || first.kind != Kind::column || first.label.empty()) {
        throw Error("newest() takes a stream's column, as in newest(limits.column0)");
      }
      call = {.kind = Kind::newest,
              .text = first.text,
              .label = stream(first.label).name(),
              .position = first.position};
    } else if (const AggregateKind* kind = find_aggregate(call.text)) {
      resolve_aggregate(*kind, arguments);
    }
  }

  std::string_view text_;
  Connection& connection_;
  std::vector<Cte> ctes_;
  int64_t nodes_ = 0;
  int64_t repeated_nodes_ = 0;
};

class Speller {
 public:
  void unify(std::string& name) {
    if (std::ranges::all_of(name, absl::ascii_isascii)) return;
    name = spellings_.try_emplace(upper_case(name), name).first->second;
  }

 private:
  std::unordered_map<std::string, std::string> spellings_;
};

}  // namespace

void resolve(Node& tree, std::string_view text, Connection& connection) {
  Resolver(text, connection).resolve(tree);
}

Node read_query(std::string_view text, Connection& connection) {
  std::vector<std::string> names;
  for (const Window* window : connection.streams()) {
    names.push_back(window->name());
    names.insert(names.end(), window->schema().columns().begin(), window->schema().columns().end());
  }
  Node query = Parser(text, std::move(names)).statement();
  resolve(query, text, connection);
  return query;
}

Node read_condition(std::string_view text, Connection& connection) {
  Node condition = Parser(text, {}).lone_expression();
  resolve(condition, text, connection);
  return condition;
}

void unify_spellings(Node& query, const Connection& connection) {
  Speller columns;
  Speller tables;
  for (const Window* window : connection.streams()) {
    std::string table = window->name();
    tables.unify(table);
    for (std::string column : window->schema().columns()) columns.unify(column);
  }
  for_each_within(query, [&](Node& node) {
    if (node.kind == Kind::column || node.kind == Kind::item || node.kind == Kind::name)
      columns.unify(node.text);
    if (node.kind == Kind::table || node.kind == Kind::cte) tables.unify(node.text);
    tables.unify(node.label);
  });
}

}  // namespace setsuna::sql
