#include "setsuna/formats/form.hpp"

#include <re2/re2.h>

#include <charconv>

#include "setsuna/base/limits.hpp"

namespace setsuna {
namespace {

/// The text before the first `mark`. `rest` becomes what follows it.
std::string_view cut_at(std::string_view mark, std::string_view& rest) {
  const std::string_view before = rest.substr(0, rest.find(mark));
  rest.remove_prefix(std::min(rest.size(), before.size() + mark.size()));
  return before;
}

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
  while (!text.empty()) {
    std::string_view pair = cut_at("&", text);
    if (pair.empty()) continue;
    check_column_count(form.size() + 1);
    const std::string_view key = cut_at("=", pair);
    form.emplace_back(percent_decode(key), percent_decode(pair));
  }
}

void read_multipart(std::string_view content_type, std::string_view body, Form& form) {
  static const RE2 boundary(R"((?i);\s*boundary=)", RE2::Latin1);
  static const RE2 name(R"((?i);\s*name=)", RE2::Latin1);
  constexpr size_t longest_boundary = 70;
  const std::string mark = "--" + parameter(content_type, boundary).substr(0, longest_boundary);
  cut_at(mark, body);
  while (!body.starts_with("--")) {
    if (body.empty()) throw Error("the multipart form is cut short");
    check_column_count(form.size() + 1);
    std::string_view part = cut_at("\r\n" + mark, body);
    const std::string_view headers = cut_at("\r\n\r\n", part);
    form.emplace_back(parameter(headers, name), part);
  }
}

}  // namespace setsuna
