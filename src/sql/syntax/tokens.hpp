#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "setsuna/base/error.hpp"
#include "setsuna/sql/spelling.hpp"

namespace setsuna::sql {

/// An error whose message ends with the line of `sql` at `position`, and a mark under the place.
Error error_at(std::string_view sql, size_t position, std::string_view message);

struct Token {
  /// An amount is a number that runs into a word.
  enum class Type { word, quoted_name, string, blob, number, amount, sign, end };

  Type type;
  /// Without quotes, where it had them.
  std::string text;
  /// Of a word, in upper case; of a sign, itself; else empty.
  std::string key;
  size_t begin;
  size_t end;
};

bool is_reserved(const Token& token);

/// The tokens of a query, and a place among them.
class Tokens {
 public:
  /// `names` may be used bare although they are keywords. Throws Error.
  Tokens(std::string_view sql, std::vector<std::string> names, Spelling spelling);

  [[nodiscard]] const Token& peek(size_t ahead = 0) const;
  const Token& take();

  /// Whether these keywords or signs, with spaces between, come next.
  [[nodiscard]] bool at(std::string_view keys) const;
  bool accept(std::string_view keys);
  void expect(std::string_view keys);

  /// Whether a name comes next: a quoted one, or a word that is not reserved.
  [[nodiscard]] bool at_name() const;
  /// Whether the user has a column or stream that is named like the next word.
  [[nodiscard]] bool at_users_name() const;
  [[nodiscard]] bool at_keyword_name() const { return is_reserved(peek()) && at_users_name(); }
  std::string expect_name(std::string_view what);

  /// The user's text from `begin` to the end of the last token taken.
  [[nodiscard]] std::string_view text_since(size_t begin) const;

  /// "expected `what`, found ...", at the next token.
  [[nodiscard]] Error expected(std::string_view what) const;
  [[nodiscard]] Error error(std::string_view message) const;

 private:
  std::string_view sql_;
  std::vector<std::string> names_;
  std::vector<Token> tokens_;
  size_t next_ = 0;
};

}  // namespace setsuna::sql
