#include "tokens.hpp"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <optional>

#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna::sql {
namespace {

using Type = Token::Type;

struct Pattern {
  Type type;
  RE2 expression;
};

const RE2& gap() {
  static const RE2 expression(R"((?s)(?:\s|--[^\n]*|/\*.*?\*/)*)", RE2::Latin1);
  return expression;
}

const auto& patterns() {
  static const std::array<Pattern, 6> all{{
      {Type::blob, {R"([xX]'(?:[[:xdigit:]]{2})*')", RE2::Latin1}},
      {Type::word, {R"([A-Za-z_\x80-\xff][\w$\x80-\xff]*)", RE2::Latin1}},
      {Type::number,
       {R"((?:0[xX][[:xdigit:]]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?))", RE2::Latin1}},
      {Type::string, {R"('(?:[^']|'')*')", RE2::Latin1}},
      {Type::quoted_name, {R"("(?:[^"]|"")*"|`(?:[^`]|``)*`|\[[^\]]*\])", RE2::Latin1}},
      {Type::sign, {R"(->>|->|\|\||<<|>>|<=|>=|<>|==|!=|[-+*/%<>=&|~(),.;:])", RE2::Latin1}},
  }};
  return all;
}

/// The length of the match at the start of `text`.
size_t match(const RE2& expression, std::string_view text) {
  re2::StringPiece rest(text.data(), text.size());
  return RE2::Consume(&rest, expression) ? text.size() - rest.size() : 0;
}

std::string without_quotes(std::string_view quoted) {
  std::string text;
  for (size_t i = 1; i + 1 < quoted.size(); i += quoted[i] == quoted.back() ? 2 : 1)
    text += quoted[i];
  return text;
}

Token read_token(std::string_view sql, size_t begin) {
  for (const auto& [type, expression] : patterns()) {
    const std::string_view text = sql.substr(begin, match(expression, sql.substr(begin)));
    if (text.empty()) continue;
    const size_t end = begin + text.size();
    if (type == Type::number && end < sql.size() &&
        (absl::ascii_isalpha(sql[end]) || sql[end] == '_')) {
      throw error_at(sql, begin,
                     "a number runs into a word; a duration needs quotes, as in ago('10s')");
    }
    const bool quoted = type == Type::string || type == Type::quoted_name;
    const bool keyed = type == Type::word || type == Type::sign;
    return {type, quoted ? without_quotes(text) : std::string(text),
            keyed ? absl::AsciiStrToUpper(std::string(text)) : "", begin, end};
  }
  const bool opens = std::string_view("'\"`[").find(sql[begin]) != std::string_view::npos;
  throw error_at(sql, begin,
                 opens ? "this quote is never closed" : "this character has no meaning here");
}

/// What a rollup may have that SQL would refuse, or read otherwise.
std::optional<Token> read_loose_token(std::string_view sql, size_t begin) {
  static const RE2 date(
      R"((?:\d{4}[-/]\d\d?[-/]\d\d?(?:[ T]\d\d:\d\d(?::\d\d)?)?|(?:19|20)\d\d-(?:0\d|1[012]))\b)");
  static const RE2 amount(R"(\.?\d+(?:\.\d+)?(?:[a-df-wyzA-DF-WYZ_]|[eE][a-zA-Z_])\w*)");
  const std::string_view rest = sql.substr(begin);
  for (const auto& [type, expression] : {std::pair(Type::string, &date), {Type::amount, &amount}}) {
    if (const size_t size = match(*expression, rest))
      return Token{type, std::string(rest.substr(0, size)), "", begin, begin + size};
  }
  if (!rest.starts_with("&&")) return std::nullopt;
  return Token{Type::word, "AND", "AND", begin, begin + 2};
}

bool starts_letter(char byte) { return (byte & 0xC0) != 0x80; }

}  // namespace

Error error_at(std::string_view sql, size_t position, std::string_view message) {
  constexpr size_t context = 100;
  size_t begin = position;
  size_t end = position;
  while (begin > 0 && sql[begin - 1] != '\n' &&
         (position - begin < context || !starts_letter(sql[begin])))
    --begin;
  while (end < sql.size() && sql[end] != '\n' &&
         (end - position < context || !starts_letter(sql[end])))
    ++end;
  std::string indent;
  for (const char byte : sql.substr(begin, position - begin)) {
    if (starts_letter(byte)) indent += byte == '\t' ? '\t' : ' ';
  }
  return Error("{}\n  {}\n  {}^", message, sql.substr(begin, end - begin), indent);
}

bool is_reserved(const Token& token) {
  constexpr std::string_view reserved =
      " ALL AND AS BETWEEN CASE COLLATE CROSS DISTINCT ELSE ESCAPE EXCEPT EXISTS FROM FULL GROUP"
      " HAVING IN INNER INTERSECT IS ISNULL JOIN LEFT LIMIT NATURAL NOT NOTNULL NULL ON OR ORDER"
      " OUTER RIGHT SELECT THEN UNION USING VALUES WHEN WHERE ";
  return token.type == Type::word && reserved.find(' ' + token.key + ' ') != std::string_view::npos;
}

Tokens::Tokens(std::string_view sql, std::vector<std::string> names, Spelling spelling)
    : sql_(sql), names_(std::move(names)) {
  size_t position = match(gap(), sql);
  while (position < sql.size()) {
    const auto loose = spelling == Spelling::sql ? std::nullopt : read_loose_token(sql, position);
    tokens_.push_back(loose ? *loose : read_token(sql, position));
    position = tokens_.back().end + match(gap(), sql.substr(tokens_.back().end));
  }
  const size_t end = tokens_.empty() ? 0 : tokens_.back().end;
  tokens_.push_back({Type::end, "", "", end, end});
}

const Token& Tokens::peek(size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& Tokens::take() {
  const Token& token = peek();
  if (token.type != Type::end) ++next_;
  return token;
}

bool Tokens::at(std::string_view keys) const {
  for (size_t ahead = 0;; ++ahead) {
    const size_t space = keys.find(' ');
    if (peek(ahead).key != keys.substr(0, space)) return false;
    if (space == std::string_view::npos) return true;
    keys.remove_prefix(space + 1);
  }
}

bool Tokens::accept(std::string_view keys) {
  if (!at(keys)) return false;
  next_ += 1 + static_cast<size_t>(std::ranges::count(keys, ' '));
  return true;
}

void Tokens::expect(std::string_view keys) {
  if (!accept(keys)) throw expected(keys.size() == 1 ? quote(keys, '"') : std::string(keys));
}

bool Tokens::at_name() const {
  return peek().type == Type::quoted_name || (peek().type == Type::word && !is_reserved(peek()));
}

bool Tokens::at_users_name() const {
  return peek().type == Type::word && has_name(names_, peek().key);
}

std::string Tokens::expect_name(std::string_view what) {
  if (!at_name() && !at_keyword_name()) throw expected(what);
  return take().text;
}

std::string_view Tokens::text_since(size_t begin) const {
  return sql_.substr(begin, tokens_[next_ - 1].end - begin);
}

Error Tokens::expected(std::string_view what) const {
  const Token& next = peek();
  const std::string found = next.type == Type::end
                                ? "the end"
                                : quote(sql_.substr(next.begin, next.end - next.begin), '"');
  return error(fmt::format("syntax error: expected {}, found {}", what, found));
}

Error Tokens::error(std::string_view message) const {
  return error_at(sql_, peek().begin, message);
}

}  // namespace setsuna::sql
