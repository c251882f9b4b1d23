#include "setsuna/routing/tag_pattern.hpp"

#include <absl/strings/ascii.h>

#include "setsuna/base/error.hpp"
#include "setsuna/base/limits.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

using Texts = std::vector<std::string>;

constexpr size_t most_choices = 1024;

void check_choices(size_t count) {
  if (count > most_choices) throw Error("it has more choices than the limit of {}", most_choices);
}

/// Takes text up to a comma or a closing brace, if it is inside braces, and gives each way to read
/// it.
Texts expand(std::string_view& rest, size_t depth) {
  check_nesting(depth);
  Texts starts{""};
  while (!rest.empty() && (depth == 0 || (rest[0] != ',' && rest[0] != '}'))) {
    if (rest[0] == '}') throw Error("a }} has no {{");
    Texts ends;
    if (rest[0] != '{') {
      ends = {std::string(rest.substr(0, rest[0] == '\\' ? 2 : 1))};
    } else {
      while (!rest.starts_with('}')) {
        if (rest.empty()) throw Error("a {{ is not closed\n  there may be no space inside braces");
        rest.remove_prefix(1);
        std::ranges::move(expand(rest, depth + 1), std::back_inserter(ends));
        check_choices(ends.size() * starts.size());
      }
    }
    rest.remove_prefix(rest[0] == '}' ? 1 : ends[0].size());
    Texts longer;
    for (const std::string& start : starts) {
      for (const std::string& end : ends) longer.push_back(start + end);
    }
    starts = std::move(longer);
  }
  return starts;
}

/// A dot beside `**` may be left out with it: `a.**` fits `a`.
std::string to_expression(std::string_view rest) {
  std::string expression;
  const auto take = [&](std::string_view piece, const char* meaning) {
    if (!rest.starts_with(piece)) return false;
    rest.remove_prefix(piece.size());
    expression += meaning;
    return true;
  };
  take("**.", R"((?:.*\.)?)");
  while (!rest.empty() && rest != ".") {
    if ((rest == ".**" && take(".**", R"((?:\..*)?)")) || take(".**.", R"((?:\..*)?\.)") ||
        take("**", ".*") || take("*", "[^.]*"))
      continue;
    if (rest.size() > 1 && rest[0] == '\\') rest.remove_prefix(1);
    if (absl::ascii_ispunct(rest[0])) expression += '\\';
    expression += rest[0];
    rest.remove_prefix(1);
  }
  return expression;
}

Regex whole(std::string_view expression) {
  return Regex(fmt::format(R"((?s)\A(?:{})\z)", expression));
}

/// With `many` for each `**`, and a byte that no pattern has for each `*`.
std::string example_of(std::string_view rest, std::string_view many) {
  std::string tag;
  while (!rest.empty()) {
    const bool is_escape = rest.size() > 1 && rest[0] == '\\';
    if (rest.starts_with("**")) {
      tag += many;
    } else {
      tag += rest[0] == '*' ? '\x01' : rest[is_escape ? 1 : 0];
    }
    rest.remove_prefix(is_escape || rest.starts_with("**") ? 2 : 1);
  }
  return join(split(tag, "."), ".");
}

}  // namespace

TagPattern::TagPattern(std::string_view text) {
  text = trim(text).empty() ? "**" : trim(text);
  if (text.starts_with('/')) {
    if (text.size() < 2 || !text.ends_with('/')) throw Error("an expression must end with /");
    const std::string expression(text.substr(1, text.size() - 2));
    static_cast<void>(Regex(expression));
    choices_.push_back({expression, whole(expression), "", true});
    return;
  }
  for (const std::string& word : split(text, " \t\n")) {
    std::string_view rest = word;
    for (const std::string& choice : expand(rest, 0)) {
      std::string start = choice.substr(0, choice.find_first_of("*\\"));
      if (start.ends_with('.')) start.pop_back();
      choices_.push_back({choice, whole(to_expression(choice)), std::move(start)});
      check_choices(choices_.size());
    }
  }
}

bool TagPattern::fits(std::string_view tag) const {
  return std::ranges::any_of(choices_, [&](const Choice& choice) {
    return tag.starts_with(choice.start) && choice.regex.found_in(tag);
  });
}

bool TagPattern::names(std::string_view tag) const {
  const std::string_view first = tag.substr(0, tag.find('.'));
  return std::ranges::any_of(choices_, [&](const Choice& choice) {
    const bool spells = choice.is_expression ? choice.text.find(first) != std::string::npos
                                             : choice.start.starts_with(first);
    return spells && choice.regex.found_in(tag);
  });
}

std::vector<std::string> TagPattern::examples() const {
  Texts tags;
  for (const Choice& choice : choices_) {
    if (choice.is_expression) return {};
    for (const std::string_view many :
         {"", "\x01", "\x01.\x01", "\x01.\x01.\x01.\x01.\x01.\x01.\x01.\x01.\x01"})
      tags.push_back(example_of(choice.text, many));
  }
  return tags;
}

bool TagPattern::may_overlap(const TagPattern& other) const {
  const auto is_one_tag = [](const Choice& choice) {
    return !choice.is_expression && choice.text == choice.start;
  };
  return std::ranges::any_of(choices_, [&](const Choice& a) {
    return std::ranges::any_of(other.choices_, [&](const Choice& b) {
      if (is_one_tag(a) || is_one_tag(b))
        return is_one_tag(a) ? b.regex.found_in(a.text) : a.regex.found_in(b.text);
      return a.start.starts_with(b.start) || b.start.starts_with(a.start);
    });
  });
}

}  // namespace setsuna
