#include "setsuna/formats/form.hpp"

#include <charconv>

#include "setsuna/base/limits.hpp"

namespace setsuna {
namespace {

std::string decode(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    const std::string_view digits = text.substr(i + 1, 2);
    uint8_t byte = 0;
    if (text[i] == '%' && digits.size() == 2 &&
        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end()) {
      decoded += static_cast<char>(byte);
      i += 2;
    } else {
      decoded += text[i] == '+' ? ' ' : text[i];
    }
  }
  return decoded;
}

/// The text before the first `mark`. `rest` becomes what follows it.
std::string_view cut_at(char mark, std::string_view& rest) {
  const std::string_view before = rest.substr(0, rest.find(mark));
  rest.remove_prefix(std::min(rest.size(), before.size() + 1));
  return before;
}

}  // namespace

void read_form(std::string_view text, Form& form) {
  while (!text.empty()) {
    std::string_view pair = cut_at('&', text);
    if (pair.empty()) continue;
    check_column_count(form.size() + 1);
    const std::string_view key = cut_at('=', pair);
    form.emplace_back(decode(key), decode(pair));
  }
}

}  // namespace setsuna
