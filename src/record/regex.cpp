#include "setsuna/record/regex.hpp"

#include <absl/container/inlined_vector.h>
#include <re2/re2.h>
#include <simdjson.h>

#include "setsuna/base/error.hpp"

namespace setsuna {
namespace {

std::shared_ptr<const RE2> compile(std::string_view pattern, RE2::Options::Encoding encoding) {
  RE2::Options options(RE2::Quiet);
  options.set_encoding(encoding);
  return std::make_shared<RE2>(std::string(pattern), options);
}

}  // namespace

Regex::Regex(std::string_view pattern)
    : expression_(compile(pattern, RE2::Options::EncodingUTF8)),
      by_bytes_(compile(pattern, RE2::Options::EncodingLatin1)) {
  if (expression_->ok()) return;
  const bool names_a_group = expression_->error_arg() == "(?<";
  throw Error(
      "bad regular expression: {}{}", expression_->error(),
      names_a_group ? "\n  a named group is (?P<name>...), and there is no look-behind" : "");
}

bool Regex::found_in(std::string_view text) const {
  std::vector<std::string_view> none;
  return match(text, none);
}

bool Regex::match(std::string_view text, std::vector<std::string_view>& groups) const {
  const RE2& expression =
      by_bytes_->ok() && !simdjson::validate_utf8(text) ? *by_bytes_ : *expression_;
  absl::InlinedVector<re2::StringPiece, 16> pieces(groups.size());
  if (!expression.Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, pieces.data(),
                        static_cast<int>(pieces.size()))) {
    return false;
  }
  for (size_t i = 0; i < groups.size(); ++i) groups[i] = {pieces[i].data(), pieces[i].size()};
  return true;
}

const std::map<int, std::string>& Regex::group_names() const {
  return expression_->CapturingGroupNames();
}

}  // namespace setsuna
