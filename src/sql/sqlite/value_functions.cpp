#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "functions.hpp"
#include "setsuna/record/regex.hpp"

namespace setsuna::sql {
namespace {

Value truth(std::optional<bool> answer) {
  return answer ? Value(int64_t{*answer ? 1 : 0}) : Value();
}

template <Relation relation>
void compare(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
  guarded(context, [&] {
    set_result(context, truth(holds(from_sqlite(values[0]), relation, from_sqlite(values[1]))));
  });
}

struct Comparison {
  const char* name;
  Relation relation;
  RawFunction function;
};

template <Relation relation>
constexpr Comparison comparison(const char* name) {
  return {name, relation, compare<relation>};
}

constexpr std::array comparisons{
    comparison<Relation::equal>("is_equal"),     comparison<Relation::unequal>("is_unequal"),
    comparison<Relation::less>("is_less"),       comparison<Relation::at_most>("is_at_most"),
    comparison<Relation::greater>("is_greater"), comparison<Relation::at_least>("is_at_least")};

template <Words words>
int collate(void* /*unused*/, int a_size, const void* a, int b_size, const void* b) noexcept {
  const auto order =
      compare_texts({static_cast<const char*>(a), static_cast<size_t>(a_size)},
                    {static_cast<const char*>(b), static_cast<size_t>(b_size)}, words);
  return static_cast<int>(order > 0) - static_cast<int>(order < 0);
}

Value is_between(Arguments arguments) {
  const auto above = holds(arguments[0], Relation::at_least, arguments[1]);
  const auto below = holds(arguments[0], Relation::at_most, arguments[2]);
  if (above == false || below == false) return truth(false);
  return above && below ? truth(true) : Value();
}

Value is_same(Arguments arguments) {
  if (arguments[0].is_null() && arguments[1].is_null()) return truth(true);
  return truth(holds(arguments[0], Relation::equal, arguments[1]) == true);
}

Value null_if(Arguments arguments) {
  return holds(arguments[0], Relation::equal, arguments[1]) == true ? Value() : arguments[0];
}

/// The argument that stands in `relation` to the others. Like `min` and `max`, it passes over
/// words.
template <Relation relation>
Value outermost(Arguments arguments) {
  Value best;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Value value = arguments[i];
    if (value.is_null()) return {};
    const auto is_word = [](Value it) { return it.is_text() && quantity(it.text()).is_null(); };
    if (i == 0 ||
        (is_word(value) == is_word(best) ? holds(value, relation, best) == true : is_word(best))) {
      best = value;
    }
  }
  return best;
}

/// The least value that counts as k times an average. It allows for the rounding of the product,
/// so that 11 is 1.1 times 10, and nothing times 0 is reached by 0.
Value times_average(Arguments arguments) {
  const Value factor = to_number(arguments[0]);
  const Value average = to_number(arguments[1]);
  if (factor.is_null() || average.is_null()) return {};
  if (average.real() == 0) return Value(std::numeric_limits<double>::min());
  const double product = factor.real() * average.real();
  return Value(product * (1 - std::copysign(4 * std::numeric_limits<double>::epsilon(), product)));
}

Value sort_key(Arguments arguments) {
  const Value size = arguments[0].is_text() ? quantity(arguments[0].text()) : Value();
  return size.is_null() ? arguments[0] : size;
}

// SQLite's min and max put every number before every text, whatever the collation. So a number goes
// through them as a quantity, after white space that marks it.
constexpr std::string_view number_mark = "\v\f\v";

Value number_as_text(Value value, std::string& text) {
  if (!value.is_number()) return value;
  text = number_mark;
  if (std::isinf(value.real())) return Value(text += value.real() > 0 ? "1e999" : "-1e999");
  return Value(text += value.is_integer() ? to_text(value) : fmt::format("{}", value.real()));
}

Value number_from_text(Arguments arguments) {
  const Value value = arguments[0];
  return value.is_text() && value.text().starts_with(number_mark) ? to_number(value) : value;
}

/// SQLite forgets a function's own cache at each reset, so this one keeps the compiled patterns.
class Regexp {
 public:
  Value operator()(Arguments arguments) {
    const Value text = arguments[1];
    if (arguments[0].is_null() || text.is_null()) return {};
    const Regex& regex = compiled(arguments[0]);
    return truth(text.is_text() ? regex.found_in(text.text()) : regex.found_in(to_text(text)));
  }

 private:
  static constexpr size_t most_patterns = 256;

  const Regex& compiled(Value pattern) {
    if (const auto known = pattern.is_text() ? patterns_.find(pattern.text()) : patterns_.end();
        known != patterns_.end()) {
      return known->second;
    }
    if (patterns_.size() == most_patterns) patterns_.clear();
    return patterns_.emplace(to_text(pattern), to_text(pattern)).first->second;
  }

  std::map<std::string, Regex, std::less<>> patterns_;
};

}  // namespace

std::string_view comparison_name(Relation relation) {
  return std::ranges::find(comparisons, relation, &Comparison::relation)->name;
}

std::optional<std::pair<Relation, RawFunction>> find_comparison(std::string_view name) {
  const auto* found = std::ranges::find(comparisons, name, &Comparison::name);
  if (found == comparisons.end()) return std::nullopt;
  return std::pair(found->relation, found->function);
}

void add_value_functions(Connection& connection) {
  sqlite3* const handle = connection.handle();
  sqlite3_create_collation(handle, ascending_collation, SQLITE_UTF8, nullptr, collate<Words::last>);
  sqlite3_create_collation(handle, max_collation, SQLITE_UTF8, nullptr, collate<Words::first>);
  for (const Comparison& each : comparisons) {
    sqlite3_create_function(handle, each.name, 2, steady, nullptr, each.function, nullptr, nullptr);
  }

  add_function(connection, "to_number", 1,
               [](Arguments arguments) { return to_number(arguments[0]); });
  add_function(connection, "to_char", 1, [text = std::string()](Arguments arguments) mutable {
    text = to_text(arguments[0]);
    return arguments[0].is_null() ? Value() : Value(text);
  });
  add_function(connection, "sort_key", 1, sort_key);
  add_function(connection, "as_text", 1, [text = std::string()](Arguments arguments) mutable {
    return number_as_text(arguments[0], text);
  });
  add_function(connection, "as_typed", 1, number_from_text);
  add_function(connection, "is_between", 3, is_between);
  add_function(connection, "is_same", 2, is_same);
  add_function(connection, "nullif", 2, null_if);
  add_function(connection, "least", -1, outermost<Relation::less>);
  add_function(connection, "greatest", -1, outermost<Relation::greater>);
  add_function(connection, "times_average", 2, times_average);
  add_function(connection, "regexp", 2, Regexp());
  const auto arrival = [count = int64_t{0}](Arguments) mutable { return Value(++count); };
  add_function(connection, "arrival", 0, arrival, SQLITE_UTF8);
}

}  // namespace setsuna::sql
