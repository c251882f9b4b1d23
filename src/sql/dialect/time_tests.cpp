#include "time_tests.hpp"

#include "setsuna/record/batch.hpp"
#include "traits.hpp"

namespace setsuna::sql {
namespace {

bool is_time(const Node& node) { return is_column(node, time_name); }

bool is_clock_value(const Node& node) {
  return depends_on_now(node) && !contains(node, Kind::column) && !has_aggregate_call(node);
}

/// For `age RELATION limit`, the test of C_TIME that says the same; or nothing.
std::optional<Node> as_bound(const Node& age, Relation relation, const Node& limit) {
  if (age.is(Kind::binary, "-") && is_clock_value(age[0]) && is_time(age[1]) &&
      limit.kind == Kind::number) {
    return make_binary(symbol_of(mirror(relation)), age[1], make_binary("-", age[0], limit));
  }

  const auto count = integer_literal(limit);
  if (!age.is(Kind::call, "datediff") || age[0].children.size() != 3 || !count ||
      std::abs(*count) > INT32_MAX)
    return std::nullopt;
  const Node& unit = age[0][0];
  const Node& time = age[0][1];
  const Node& now = age[0][2];
  if (!is_time(time) || !is_clock_value(now) || relation == Relation::equal ||
      relation == Relation::unequal)
    return std::nullopt;
  // At most n units have begun since a time if it is in or after the n-th unit before this one.
  const bool younger = relation == Relation::less || relation == Relation::at_most;
  const int64_t units =
      relation == Relation::less || relation == Relation::at_least ? *count - 1 : *count;
  return make_binary(younger ? ">=" : "<", time,
                     make_call("dateadd", unit, make(Kind::number, std::to_string(-units)),
                               make_call("date_trunc", unit, now)));
}

}  // namespace

void normalize_time_test(Node& comparison) {
  const Relation relation = *relation_of(comparison);
  std::optional<Node> bound = as_bound(comparison[0], relation, comparison[1]);
  if (!bound) bound = as_bound(comparison[1], mirror(relation), comparison[0]);
  if (bound) comparison = std::move(*bound);

  for (const size_t side : {0, 1}) {
    Node& clock = comparison[side];
    if (!clock.is(Kind::call, "datetime") || !is_clock_value(clock) ||
        !is_time(comparison[1 - side]))
      continue;
    clock.text = "strftime";
    clock[0].children.insert(clock[0].children.begin(), make(Kind::string, "%Y-%m-%d %H:%M:%f"));
  }
}

}  // namespace setsuna::sql
