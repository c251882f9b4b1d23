#include "traits.hpp"

#include <charconv>

#include "setsuna/aggregate/aggregate.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/record/batch.hpp"

namespace setsuna::sql {
namespace {

template <typename Test>
bool any_in_this_select(const Node& node, const Test& test) {
  return test(node) || std::ranges::any_of(node.children, [&](const Node& child) {
           return child.kind != Kind::query && any_in_this_select(child, test);
         });
}

bool gives_number(const Node& call) {
  if (is_one_of(call.text, {"min", "max", "first", "last", "least", "greatest", "coalesce",
                            "ifnull", "nullif"})) {
    return std::ranges::all_of(call[0].children, is_number);
  }
  // The other aggregates of ours count or compute.
  return find_aggregate(call.text) != nullptr || is_arithmetic(call.text) ||
         is_one_of(call.text,
                   {"to_number", "times_average", "datediff", "length", "instr", "julianday",
                    "unixepoch", "unix_timestamp", "random", "row_number", "rank", "dense_rank"});
}

bool reads_clock(const Node& node) {
  if (node.kind != Kind::call) return false;
  if (is_one_of(node.text, {"now", "ago"})) return true;
  if (!is_one_of(node.text, {"date", "time", "datetime", "julianday", "unixepoch", "strftime",
                             "timediff", "dateadd", "datediff", "date_trunc"})) {
    return false;
  }
  const bool time_left_out = node[0].children.size() == (node.text == "strftime" ? 1 : 0);
  return time_left_out || any_within(node, [](const Node& part) {
           return part.kind == Kind::string &&
                  is_one_of(upper_case(part.text), {"NOW", "SUBSEC", "SUBSECOND"});
         });
}

void collect_sources(Node& from, std::vector<Node*>& sources) {
  for (Node& part : from.children) {
    if (part.kind == Kind::joined) {
      collect_sources(part, sources);
    } else if (part.kind != Kind::word && part.kind != Kind::phrase) {
      sources.push_back(&part);
    }
  }
}

}  // namespace

bool is_column(const Node& node, std::string_view name) {
  return node.kind == Kind::column && same_name(node.text, name);
}

std::optional<int64_t> integer_literal(const Node& node) {
  int64_t integer = 0;
  const char* const end = node.text.data() + node.text.size();
  const auto [stop, problem] = std::from_chars(node.text.data(), end, integer);
  if (node.kind != Kind::number || problem != std::errc() || stop != end) return std::nullopt;
  return integer;
}

std::optional<Relation> relation_of(const Node& node) {
  return node.kind == Kind::binary ? parse_relation(node.text) : std::nullopt;
}

bool is_number(const Node& expression) {
  switch (expression.kind) {
    case Kind::number:
    case Kind::unary:
    case Kind::in:
    case Kind::exists: return true;
    case Kind::literal: return is_one_of(expression.text, {"NULL", "TRUE", "FALSE"});
    case Kind::binary: return !is_one_of(expression.text, {"||", "->", "->>"});
    case Kind::column: return is_column(expression, row_id_name);
    case Kind::parameter: return expression.label == "NUMBER";
    case Kind::call: return gives_number(expression);
    case Kind::item: return is_number(expression[0]);
    case Kind::query: {
      const Node* select = only_select(expression);
      return select != nullptr && is_number((*select)[0][0]);
    }
    default: return false;
  }
}

bool is_arithmetic(std::string_view function) {
  return is_one_of(function,
                   {"abs",  "acos",    "acosh", "asin", "asinh",   "atan",  "atan2",   "atanh",
                    "ceil", "ceiling", "cos",   "cosh", "degrees", "exp",   "floor",   "ln",
                    "log",  "log10",   "log2",  "mod",  "pow",     "power", "radians", "round",
                    "sign", "sin",     "sinh",  "sqrt", "tan",     "tanh",  "trunc"});
}

bool is_aggregate_call(const Node& node) {
  if (node.kind != Kind::call || node.find(Kind::over) != nullptr) return false;
  return find_aggregate(node.text) != nullptr ||
         is_one_of(node.text,
                   {"group_concat", "string_agg", "json_group_array", "json_group_object"});
}

bool has_aggregate_call(const Node& node) {
  return node.kind != Kind::query && any_in_this_select(node, is_aggregate_call);
}

bool has_window_call(const Node& node) {
  return any_in_this_select(node, [](const Node& part) { return part.kind == Kind::over; });
}

bool aggregates(const Node& select) {
  return select.find(Kind::group_by) != nullptr || select.find(Kind::having) != nullptr ||
         has_aggregate_call(select[0]);
}

bool is_row_by_row(const Node& select) {
  return select.label.empty() && !aggregates(select) && !has_window_call(select);
}

bool depends_on_now(const Node& node) { return any_within(node, reads_clock); }

bool is_volatile(const Node& node) {
  return any_within(node, [](const Node& part) {
    return part.kind == Kind::call && is_one_of(part.text, {"random", "randomblob", "arrival"});
  });
}

const Node* only_select(const Node& query) {
  return query.find(Kind::word) == nullptr ? query.find(Kind::select) : nullptr;
}

Node* only_select(Node& query) {
  return query.find(Kind::word) == nullptr ? query.find(Kind::select) : nullptr;
}

const Node* only_source(const Node& select) {
  const Node* from = select.find(Kind::from);
  const bool one = from != nullptr && from->children.size() == 1 && (*from)[0].kind != Kind::joined;
  return one ? &from->children.front() : nullptr;
}

const Node* query_behind(const Node& source) {
  return source.kind == Kind::derived ? &source.children.front() : source.definition.get();
}

std::vector<Node*> sources_of(Node& select) {
  std::vector<Node*> sources;
  if (Node* from = select.find(Kind::from)) collect_sources(*from, sources);
  return sources;
}

const std::string& source_name(const Node& source) {
  return source.label.empty() ? source.text : source.label;
}

const std::string& name_of(const Node& item) {
  return item.text.empty() ? item[0].text : item.text;
}

const Node* item_named(const Node& select, const Node& name) {
  if (name.kind != Kind::column || !name.label.empty()) return nullptr;
  const std::vector<Node>& items = select[0].children;
  const auto item = std::ranges::find_if(items, [&](const Node& each) {
    return each.kind == Kind::item && same_name(each.text, name.text);
  });
  return item == items.end() ? nullptr : &*item;
}

const Node* sort_expression(const Node& select, const Node& term) {
  if (const Node* item = item_named(select, term[0])) return &item->children.front();
  const auto position = integer_literal(term[0]);
  if (!position) return &term.children.front();
  const Node& items = select[0];
  if (items.find(Kind::star) != nullptr || *position < 1 || *position > std::ssize(items.children))
    return nullptr;
  return &items[static_cast<size_t>(*position - 1)].children.front();
}

bool always_returns_row(const Node& query) {
  const Node* select = only_select(query);
  if (select == nullptr || select->find(Kind::group_by) != nullptr ||
      select->find(Kind::having) != nullptr) {
    return false;
  }
  if (const Node* limit = query.find(Kind::limit)) {
    if (limit->children.size() > 1 || integer_literal((*limit)[0]).value_or(0) == 0) return false;
  }
  if (aggregates(*select)) return true;
  if (select->find(Kind::where) != nullptr) return false;
  if (select->find(Kind::from) == nullptr) return true;
  const Node* source = only_source(*select);
  const Node* inner = source != nullptr ? query_behind(*source) : nullptr;
  return inner != nullptr && always_returns_row(*inner);
}

}  // namespace setsuna::sql
