#include "setsuna/record/regex.hpp"

#include <re2/re2.h>

#include "setsuna/base/error.hpp"

namespace setsuna {

Regex::Regex(std::string_view pattern)
    : expression_(std::make_shared<RE2>(std::string(pattern), RE2::Quiet)) {
  if (!expression_->ok()) throw Error("bad regular expression: {}", expression_->error());
}

bool Regex::found_in(std::string_view text) const {
  return RE2::PartialMatch({text.data(), text.size()}, *expression_);
}

}  // namespace setsuna
