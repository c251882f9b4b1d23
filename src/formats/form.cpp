#include "setsuna/formats/form.hpp"

#include <re2/re2.h>

#include <charconv>

#include "setsuna/base/limits.hpp"
#include "text_cursor.hpp"

namespace setsuna {
namespace {

/// The value of `; name=value` or `; name="value"` in headers.
std::string parameter(std::string_view headers, const RE2& name) {
  static const RE2 value(R"re("([^"]*)"|([^;\s]*))re", RE2::Latin1);
  re2::StringPiece rest(headers.data(), headers.size());
  std::string quoted;
  std::string bare;
  if (!RE2::FindAndConsume(&rest, name) || !RE2::Consume(&rest, value, &quoted, &bare)) {
    throw Error("the multipart form lacks its boundary, or the name of a part");
  }
  return quoted + bare;
}

}  // namespace

std::string percent_decode(std::string_view text, char plus) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    const std::string_view digits = text.substr(i + 1, 2);
    uint8_t byte = 0;
    if (text[i] == '%' && digits.size() == 2 &&
        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end()) {
      decoded += static_cast<char>(byte);
      i += 2;
    } else {
      decoded += text[i] == '+' ? plus : text[i];
    }
  }
  return decoded;
}

void read_form(std::string_view text, Form& form) {
  for (TextCursor rest(text); !rest.at_end();) {
    TextCursor pair(rest.until("&"));
    if (pair.at_end()) continue;
    check_column_count(form.size() + 1);
    const std::string_view key = pair.until("=");
    form.emplace_back(percent_decode(key), percent_decode(pair.rest()));
  }
}

void read_multipart(std::string_view content_type, std::string_view body, Form& form) {
  static const RE2 boundary(R"((?i);\s*boundary=)", RE2::Latin1);
  static const RE2 name(R"((?i);\s*name=)", RE2::Latin1);
  constexpr size_t longest_boundary = 70;
  const std::string mark = "--" + parameter(content_type, boundary).substr(0, longest_boundary);
  TextCursor rest(body);
  rest.until(mark);
  while (!rest.skip("--")) {
    if (rest.at_end()) throw Error("the multipart form is cut short");
    check_column_count(form.size() + 1);
    TextCursor part(rest.until("\r\n" + mark));
    const std::string_view headers = part.until("\r\n\r\n");
    form.emplace_back(parameter(headers, name), part.rest());
  }
}

}  // namespace setsuna
