#include "block.hpp"

#include "dialect/lower.hpp"
#include "dialect/traits.hpp"
#include "key_table.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna::sql {
namespace {

constexpr int64_t largest_limit = 1'000'000'000'000;

bool is_built_in(const Node& node) {
  return is_column(node, time_name) || is_column(node, row_id_name);
}

/// Why an expression's value for a row could change while the row is in the window, if it could.
std::optional<std::string_view> why_it_changes(const Node& expression) {
  if (contains(expression, Kind::field)) return "depends on the current record";
  if (contains(expression, Kind::query)) return "holds a subquery";
  if (contains(expression, Kind::parameter) || is_volatile(expression))
    return "changes from run to run";
  if (depends_on_now(expression)) return "depends on the time, and is not C_TIME against a bound";
  return std::nullopt;
}

const Node& require_fixed(const Node& expression) {
  if (const auto why = why_it_changes(expression))
    throw NotMaintained{fmt::format("{} {}", print(expression), *why)};
  return expression;
}

bool reads_rows(const Node& expression) {
  return contains(expression, Kind::column) || contains(expression, Kind::from) ||
         has_aggregate_call(expression);
}

bool may_follow_record(const Node& expression) {
  return contains(expression, Kind::field) || contains(expression, Kind::parameter);
}

}  // namespace

bool Site::stops_early() const {
  return only_select(query) != nullptr &&
         (demand == Demand::first_rows || query.find(Kind::limit) != nullptr);
}

void drop_order(Node& query) {
  query.erase(Kind::order_by);
  // With no OFFSET, SQLite would feel free to apply the LIMIT after an outer query's sort.
  Node* limit = query.find(Kind::limit);
  if (limit != nullptr && limit->children.size() == 1)
    limit->children.push_back(make(Kind::number, "0"));
}

bool is_fixed(const Node& expression) { return !why_it_changes(expression); }

bool compares_values(const Node& comparison) {
  return !contains(comparison, Kind::collate) && !is_volatile(comparison) &&
         std::ranges::none_of(comparison.children, compares_natively);
}

bool is_row_independent(const Node& expression) {
  return !is_volatile(expression) && !reads_rows(expression) &&
         !any_within(expression, [](const Node& part) {
           return part.kind == Kind::collate || part.keyed ||
                  (part.kind == Kind::field && !same_name(part.text, row_id_name));
         });
}

Block::Block(const Node& node, const Connection& connection) {
  const Node* source = node.kind == Kind::select ? only_source(node) : &node;
  if (source == nullptr) throw NotMaintained{"it is part of a join"};
  if (source->kind == Kind::stream) {
    read_stream(*connection.find_stream(source->text), connection);
  } else if (const Node* query = query_behind(*source)) {
    read_subquery(*query, connection);
  } else {
    throw NotMaintained{fmt::format("it is read through {}", source->text)};
  }
  source_name_ = source_name(*source);
  if (const Node* where = node.find(Kind::where)) restrict((*where)[0]);
}

void Block::read_stream(const Window& stream, const Connection& connection) {
  range_.stream = &stream;
  is_own_stream_ = &stream == connection.streams().front();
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
      results.push_back({sql::name_of(item), item[0]});
      translate(results.back().expression);
    }
  }
  columns_ = std::move(results);
}

void Block::limit(const Cut& cut) {
  if (range_.limit || !oldest_first_)
    throw NotMaintained{"it has a LIMIT around another, or around a sort"};
  if (!key_.sought.empty()) throw NotMaintained{"its LIMIT counts the rows of one key"};
  if (!cut.key && !cut.descending) throw NotMaintained{"its LIMIT keeps the oldest rows"};
  range_.limit = {*cut.rows, cut.offset, cut.key, cut.descending};
}

const Block::Column& Block::find_column(const Node& column) const {
  const auto found = std::ranges::find_if(
      columns_, [&](const Column& each) { return same_name(each.name, column.text); });
  if (found == columns_.end() || !(column.label.empty() || same_name(column.label, source_name_)))
    throw NotMaintained{fmt::format("{} is not one of its own columns", print(column))};
  return *found;
}

const std::string& Block::name_of(const Node& column) const { return find_column(column).name; }

void Block::translate(Node& expression) const {
  if (expression.kind == Kind::query) return;
  for_each_in_this_select(expression, [&](Node& node) {
    if (node.kind == Kind::column) node = duplicate(find_column(node).expression);
  });
}

std::optional<Node> Block::translated(const Node& expression) const {
  try {
    Node own = expression;
    translate(own);
    return own;
  } catch (const NotMaintained&) {
    return std::nullopt;
  }
}

Node Block::row_expression(const Node& expression) const {
  Node own = expression;
  translate(own);
  // The collation would not reach the code that compares the values.
  if (contains(own, Kind::collate)) throw NotMaintained{"it names a collation"};
  return require_fixed(own);
}

void Block::restrict(const Node& condition) {
  for (const Node& part : conjuncts(condition)) {
    Node own = part;
    translate(own);
    if ((!range_.limit && add_bound(own)) || add_key(part)) continue;
    if (!reads_rows(own) && !is_fixed(own) && !is_volatile(own) &&
        key_.sought.size() < most_sought_values) {
      // A test of the record alone: all rows have the key 1, which is sought if it holds.
      key_.of_row.push_back(make(Kind::number, "1"));
      key_.sought.push_back(one_if(std::move(own)));
      continue;
    }
    (range_.limit ? later_conditions_ : range_.conditions).push_back(require_fixed(own));
  }
}

bool Block::restrict_for_any_record(const Node& condition) {
  const std::optional<Node> own = translated(condition);
  if (!own || may_follow_record(*own)) return false;
  if (add_bound(*own)) return true;
  if (is_fixed(*own)) range_.conditions.push_back(*own);
  return is_fixed(*own);
}

bool Block::add_key(const Node& condition) {
  const std::optional<Node> own = translated(condition);
  if (!own || relation_of(*own) != Relation::equal || !compares_values(*own)) return false;
  const size_t side = reads_rows((*own)[0]) ? 0 : 1;
  const Node& of_row = (*own)[side];
  const Node& sought = (*own)[1 - side];
  if (!is_fixed(of_row) || !reads_rows(of_row) || is_column(of_row, row_id_name) ||
      is_fixed(sought) || reads_rows(sought) || key_.sought.size() == most_sought_values)
    return false;
  key_.of_row.push_back(of_row);
  key_.sought.push_back(sought);
  return true;
}

bool Block::follows_record() const {
  return std::ranges::any_of(range_.bounds, [](const RangeSpec::Bound& bound) {
    return contains(bound.value, Kind::field);
  });
}

bool Block::add_bound(const Node& condition) {
  const auto written = relation_of(condition);
  if (!written) return false;
  const bool swapped = !is_built_in(condition[0]);
  const Node& column = condition[swapped ? 1 : 0];
  const Node& value = condition[swapped ? 0 : 1];
  if (!is_built_in(column) || !is_row_independent(value)) return false;

  const ColumnId id = range_.stream->column(column.text);
  // A bound that follows the record is only used while that is the newest row.
  const bool is_own_row = is_own_stream_ && id == row_id_column && value.kind == Kind::field;
  if (written == Relation::unequal && !is_own_row) return false;
  // Another spelling of a time is neither earlier nor later, and yet not equal.
  if (id == time_column && written == Relation::equal && !value.is(Kind::call, "now")) return false;
  const auto add = [&](Relation relation) {
    range_.bounds.push_back({id, relation, id == row_id_column ? as_number(value) : value});
  };
  if (written == Relation::equal) {
    add(Relation::at_least);
    add(Relation::at_most);
  } else if (written == Relation::unequal) {
    add(Relation::less);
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
  return fmt::format("the {} of {}{}{}{}{}", rows, range_.stream->name(),
                     where(bounds, range_.conditions),
                     later_conditions_.empty() ? "" : ", and of those only",
                     where({}, later_conditions_), describe_key());
}

std::string Block::describe_key() const {
  std::string text;
  for (size_t i = 0; i < key_.sought.size(); ++i) {
    text += i == 0 ? ", by key: " : " and ";
    text += print(make_binary("=", key_.of_row[i], key_.sought[i]));
  }
  return text;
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
