#include "definition.hpp"

#include <simdjson.h>

#include "setsuna/base/error.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/regex.hpp"
#include "setsuna/record/zone.hpp"

namespace setsuna {
namespace {

constexpr size_t longest_sql = 64UL << 10;
constexpr size_t most_spans = 16;
constexpr size_t most_results = 500;

// The letters of a save name, which are PHP's, and those of strftime.
constexpr std::string_view our_letters = "YymdHisWo";
constexpr std::string_view their_letters = "YymdHMSVG";

void check_size(std::string_view sql) {
  if (sql.size() > longest_sql)
    throw Error("the SQL, written out in full, is longer than the limit of 64 KiB");
}

/// Whether it reads back without quotes.
bool is_plain(const std::string& name) {
  static const Regex plain(R"(^[A-Za-z_]\w*(?:%[A-Za-z]\w*)*$)");
  return plain.found_in(name) &&
         !is_one_of(lower_ascii(name), {"for", "where", "group", "having", "save"});
}

void check_save_name(const std::string& name, const Span& span) {
  static const Regex good(
      fmt::format(R"(^(?:[\pL\pN_-]|%[{0}])+(?:\.(?:[\pL\pN_-]|%[{0}])+)*$)", our_letters));
  if (!good.found_in(name) || name.size() > 200)
    throw Error(
        "SAVE AS {}: a name has up to 200 letters, digits, _, - and dots between, and %Y %y %m %d "
        "%H %i %s %W or %o",
        excerpt(name));
  if (!span.ends() && name.find('%') != std::string::npos)
    throw Error("SAVE AS {}: the span none has no time to fill in", name);
}

}  // namespace

Definition Definition::of(std::string_view sql, sql::Spelling spelling) {
  check_size(sql);
  if (!simdjson::validate_utf8(sql)) throw Error("the SQL is not UTF-8");
  const std::string text = Definition(sql, spelling).text;
  check_size(text);
  return {text, sql::Spelling::rollup};
}

Definition::Definition(std::string_view sql, sql::Spelling spelling)
    : statement(sql::read_rollup(sql, spelling, own_columns)), save_names(statement.save_names) {
  std::vector<std::string> texts = statement.spans;
  if (texts.empty()) texts = {"1min"};
  if (texts.size() > most_spans || statement.results.size() > most_results)
    throw Error("it is past the limit of {} spans and {} results", most_spans, most_results);
  if (save_names.size() > texts.size()) throw Error("SAVE AS has more names than there are spans");
  save_names.resize(texts.size(), save_names.empty() ? statement.table : save_names.back());

  std::vector<std::string> names;
  for (std::string& written : texts) {
    const Span span(written, spelling);
    if (std::ranges::count(spans, span) > 0) throw Error("GROUP TIME has {} twice", written);
    const std::string& name = save_names[spans.size()];
    check_save_name(name, span);
    names.push_back(is_plain(name) ? name : quote(name, '"'));
    spans.push_back(span);
    written = span.text();
  }
  text = fmt::format("{} GROUP TIME {} SAVE AS {}", statement.text, join(texts, ", "),
                     join(names, ", "));
}

std::string Definition::save_name(size_t span, Instant start, absl::TimeZone zone) const {
  std::string format = save_names[span];
  for (size_t at = 0; (at = format.find('%', at)) != std::string::npos; ++at)
    format[at + 1] = their_letters[our_letters.find(format[at + 1])];
  return spans[span].ends() ? absl::FormatTime(format, to_absl(start), zone) : format;
}

}  // namespace setsuna
