#include "block.hpp"

#include "dialect/lower.hpp"
#include "dialect/traits.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna::sql {
namespace {

constexpr int64_t largest_limit = 1'000'000'000'000;

bool is_built_in(const Node& node) {
  return is_column(node, time_name) || is_column(node, row_id_name);
}

/// Refuses an expression whose value for a row could change while the row is in the window.
const Node& require_fixed(const Node& expression) {
  const auto refuse = [&](std::string_view why) {
    throw NotMaintained{fmt::format("{} {}", print(expression), why)};
  };
  if (contains(expression, Kind::field)) refuse("depends on the current record");
  if (contains(expression, Kind::query)) refuse("holds a subquery");
  if (contains(expression, Kind::parameter) || is_volatile(expression))
    refuse("changes from run to run");
  if (depends_on_now(expression)) refuse("depends on the time, and is not C_TIME against a bound");
  return expression;
}

}  // namespace

bool is_row_independent(const Node& expression) {
  return !is_volatile(expression) && !any_within(expression, [](const Node& part) {
    return part.kind == Kind::column || part.kind == Kind::from || part.kind == Kind::collate ||
           (part.kind == Kind::field && !same_name(part.text, row_id_name));
  });
}

Block::Block(const Node& select, const Connection& connection) {
  const Node* source = only_source(select);
  if (source == nullptr) throw NotMaintained{"it is part of a join"};
  if (source->kind == Kind::stream) {
    read_stream(*connection.find_stream(source->text), connection);
  } else if (const Node* query = query_behind(*source)) {
    read_subquery(*query, connection);
  } else {
    throw NotMaintained{fmt::format("it is read through {}", source->text)};
  }
  source_name_ = source->label.empty() ? source->text : source->label;
  if (const Node* where = select.find(Kind::where)) restrict((*where)[0]);
}

void Block::read_stream(const Window& stream, const Connection& connection) {
  range_.stream = &stream;
  Columns names = connection.columns_of(stream);
  names.emplace_back(row_id_name);
  names.emplace_back(time_name);
  for (const auto& name : names) {
    if (!name.empty()) columns_.push_back({name, make(Kind::column, name)});
  }
}

void Block::read_subquery(const Node& query, const Connection& connection) {
  const Node* select = only_select(query);
  if (select == nullptr || !is_row_by_row(*select)) throw NotMaintained{"all its rows are needed"};
  *this = Block(*select, connection);

  const Cut cut(query, *this);
  if (cut.rows) limit(cut);
  if (query.find(Kind::order_by) != nullptr) oldest_first_ = !cut.key && !cut.descending;

  std::vector<Column> results;
  for (const Node& item : (*select)[0].children) {
    if (item.kind == Kind::star) {
      results.insert(results.end(), columns_.begin(), columns_.end());
    } else {
      results.push_back({name_of(item), item[0]});
      translate(results.back().expression);
    }
  }
  columns_ = std::move(results);
}

void Block::limit(const Cut& cut) {
  if (range_.limit || !oldest_first_)
    throw NotMaintained{"it has a LIMIT around another, or around a sort"};
  if (!cut.key && !cut.descending) throw NotMaintained{"its LIMIT keeps the oldest rows"};
  range_.limit = {*cut.rows, cut.offset, cut.key, cut.descending};
}

void Block::translate(Node& expression) const {
  if (expression.kind == Kind::query) return;
  for (Node& child : expression.children) translate(child);
  if (expression.kind != Kind::column) return;
  const auto column = std::ranges::find_if(
      columns_, [&](const Column& each) { return same_name(each.name, expression.text); });
  if (column == columns_.end() ||
      !(expression.label.empty() || same_name(expression.label, source_name_))) {
    throw NotMaintained{fmt::format("{} is not one of its own columns", print(expression))};
  }
  expression = duplicate(column->expression);
}

Node Block::row_expression(const Node& expression) const {
  Node translated = expression;
  translate(translated);
  // The collation would not reach the code that compares the values.
  if (contains(translated, Kind::collate)) throw NotMaintained{"it names a collation"};
  return require_fixed(translated);
}

void Block::restrict(const Node& condition) {
  if (condition.is(Kind::binary, "AND")) {
    restrict(condition[0]);
    return restrict(condition[1]);
  }
  Node translated = condition;
  translate(translated);
  if (range_.limit) return later_conditions_.push_back(require_fixed(translated));
  if (!add_bound(translated)) range_.conditions.push_back(require_fixed(translated));
}

bool Block::add_bound(const Node& condition) {
  const auto written = relation_of(condition);
  if (!written || written == Relation::unequal) return false;
  const bool swapped = !is_built_in(condition[0]);
  const Node& column = condition[swapped ? 1 : 0];
  const Node& value = condition[swapped ? 0 : 1];
  if (!is_built_in(column) || !is_row_independent(value)) return false;

  const ColumnId id = range_.stream->column(column.text);
  // Another spelling of a time is neither earlier nor later, and yet not equal.
  if (id == time_column && written == Relation::equal && !value.is(Kind::call, "now")) return false;
  const auto add = [&](Relation relation) {
    range_.bounds.push_back({id, relation, id == row_id_column ? as_number(value) : value});
  };
  if (written == Relation::equal) {
    add(Relation::at_least);
    add(Relation::at_most);
  } else {
    add(swapped ? mirror(*written) : *written);
  }
  return true;
}

std::string Block::describe() const {
  const auto where = [](std::vector<std::string> tests, const std::vector<Node>& conditions) {
    for (const Node& condition : conditions) tests.push_back(print(condition));
    return tests.empty() ? "" : " where " + join(tests, " and ");
  };
  std::vector<std::string> bounds;
  for (const auto& [column, relation, value] : range_.bounds) {
    bounds.push_back(fmt::format("{} {} {}", column == time_column ? time_name : row_id_name,
                                 symbol_of(relation), print(value)));
  }
  std::string rows = "rows";
  if (const auto& cut = range_.limit) {
    rows = cut->key ? fmt::format("first {} by {} {}", cut->rows, print(*cut->key),
                                  cut->descending ? "DESC" : "ASC")
                    : "last " + count_of(cut->rows, "row");
    if (cut->offset > 0) rows += fmt::format(", less an offset of {},", cut->offset);
  }
  return fmt::format(
      "the {} of {}{}{}{}", rows, range_.stream->name(), where(bounds, range_.conditions),
      later_conditions_.empty() ? "" : ", and of those only", where({}, later_conditions_));
}

Cut::Cut(const Node& query, const Block& block) {
  if (const Node* limit = query.find(Kind::limit)) {
    rows = 0;
    for (const Node& part : limit->children) {
      const int64_t count = integer_literal(part).value_or(-1);
      if (count < 0 || count > largest_limit) throw NotMaintained{"its LIMIT is not a plain count"};
      *rows += count;
      if (&part != &limit->children.front()) offset = count;
    }
  }
  const Node* order = query.find(Kind::order_by);
  if (order == nullptr) return;

  std::vector<Node> keys;
  for (const Node& term : order->children) {
    const Node* expression = sort_expression(*only_select(query), term);
    if (expression == nullptr || !term.label.empty())
      throw NotMaintained{"all its rows have to be sorted"};
    keys.push_back(block.row_expression(*expression));
    if (is_column(keys.back(), row_id_name)) break;
  }
  // Ties go by PKEYIDX anyway, so a second term that says so adds nothing.
  const bool one_key = keys.size() == 1 || (keys.size() == 2 && is_column(keys[1], row_id_name) &&
                                            (*order)[0].text == (*order)[1].text);
  if (!one_key) throw NotMaintained{"it is sorted by several keys"};
  descending = (*order)[0].text == "DESC";
  if (!is_built_in(keys[0])) key = std::move(keys[0]);
}

}  // namespace setsuna::sql
