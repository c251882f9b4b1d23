#include "setsuna/rules/trigger.hpp"

#include <re2/re2.h>

#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

bool compares_numbers(std::optional<Relation> relation) {
  return relation && relation != Relation::equal && relation != Relation::unequal;
}

}  // namespace

Trigger::Trigger(std::string text) : text_(std::move(text)) {
  at_place(place(), [&] { parse(); });
}

std::string Trigger::place() const { return "-trigger " + quote(text_, '"'); }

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
  negated_ = sign_ == "not like" || sign_ == "!~";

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
        "a trigger is one comparison\n  repeat -trigger for several that must all hold, or use "
        "-query");
  }
}

void Trigger::prepare(const Window& stream) {
  column_ = at_place(place(), [&] { return stream.column(column_name_); });
  if (const auto relation = parse_relation(sign_)) {
    comparison_.emplace(column_, *relation,
                        compares_numbers(relation) ? first_number(value_) : Value(value_));
  }
}

bool Trigger::search(Row record) {
  const Value field = reader_.read(record, column_);
  if (field.is_null()) return false;
  const auto found_in = [&](std::string_view text) {
    return regex_ ? regex_->found_in(text) : text.find(value_) != std::string_view::npos;
  };
  return (field.is_text() ? found_in(field.text()) : found_in(to_text(field))) != negated_;
}

std::string Trigger::describe(Row record) {
  return fmt::format("{} {} {}", to_text(reader_.read(record, column_)), sign_, value_);
}

}  // namespace setsuna
