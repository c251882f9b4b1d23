#include "setsuna/rules/trigger.hpp"

#include <absl/strings/numbers.h>
#include <re2/re2.h>

#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

bool compares_numbers(std::optional<Relation> relation) {
  return relation && relation != Relation::equal && relation != Relation::unequal;
}

}  // namespace

Trigger::Trigger(std::string text, std::string_view option)
    : text_(std::move(text)), place_(fmt::format("{} {}", option, quote(text_, '"'))) {
  at_place(place_, [&] { parse(); });
}

void Trigger::parse() {
  static const RE2 form(R"((?is)\s*("[^"]+"|[^\s<>=!~]+))"
                        R"((\s*(?:<=|>=|<>|!=|==|!~|[<>=~])|\s+(?:not\s+)?like(?:\s|$)))"
                        R"((.*))",
                        RE2::Latin1);
  std::string name;
  std::string sign;
  std::string written;
  if (!RE2::FullMatch(text_, form, &name, &sign, &written)) {
    throw Error(
        "expected COLUMN OP VALUE, as in \"COLUMN7 < 90\"\n  OP is one of: = != < <= > >= like, "
        "not like, ~ !~");
  }
  column_name_ = unquote(name);
  sign_ = join(split(lower_ascii(sign), " \t\n"), " ");
  value_ = unquote(trim(written));
  contains_ = sign_.ends_with("like");
  negated_ = sign_ == "not like" || sign_ == "!~" || parse_relation(sign_) == Relation::unequal;
  if (double ignored = 0; absl::SimpleAtod(value_, &ignored)) number_ = first_number(value_);

  if (trim(written).empty()) throw Error("the value is missing\n  write '' for an empty one");
  if (sign_ == "=" && std::string_view("<>~").find(written[0]) != std::string_view::npos) {
    throw Error("={} is not an operator\n  use <=, >= or ~; or quote the value", written[0]);
  }
  if (sign_.ends_with('~')) regex_.emplace(value_);
  if (!compares_numbers(parse_relation(sign_))) return;
  if (first_number(value_).is_null())
    throw Error("{} compares numbers, and \"{}\" has none", sign_, value_);
  static const RE2 second_test(R"((?i)[<>=]|\s(?:and|or|&&|\|\|)\s)", RE2::Latin1);
  if (RE2::PartialMatch(value_, second_test)) {
    throw Error(
        "a trigger is one comparison\n  repeat the option for several that must all hold, or use "
        "-query");
  }
}

void Trigger::refuse_size() const {
  static const RE2 size(R"((?i)[\d.,]+ ?[kmgtp]i?b?)");
  if (!compares_numbers(parse_relation(sign_)) || !RE2::FullMatch(value_, size)) return;
  throw Error(
      "{}: sizes are plain numbers in this format, so leave out the unit\n  df -h gives bytes, and "
      "top KiB or MiB; run with no rule to see them. 100e9 is a number",
      place_);
}

void Trigger::prepare(const Window& stream) {
  column_ = at_place(place_, [&] { return stream.column(column_name_); });
  const auto relation = parse_relation(sign_);
  if (compares_numbers(relation)) comparison_.emplace(column_, *relation, first_number(value_));
}

bool Trigger::test_text(Row record) {
  const Field field = reader_.read_field(record, column_);
  if (field.is_null()) return false;
  if (regex_) return regex_->found_in(field.text) != negated_;
  if (contains_) return has_part(field.text, value_) != negated_;
  const bool as_numbers = field.type == FieldType::number && !number_.is_null();
  return (as_numbers ? compare_numbers(field.value(), number_) == 0 : field.text == value_) !=
         negated_;
}

std::string Trigger::describe(Row record) {
  return fmt::format("{} {} {}", reader_.read_field(record, column_).text, sign_, value_);
}

}  // namespace setsuna
