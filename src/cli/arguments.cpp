#include "arguments.hpp"

#include <set>

#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

using Flag = Option<Request>;

std::string_view without_dashes(std::string_view word) {
  return word.substr(word.starts_with("--") ? 2 : 1);
}

const Flag* find_option(std::string_view word) {
  if (!word.starts_with('-')) return nullptr;
  const std::string_view name = word == "-h" ? "help" : without_dashes(word);
  for (const OptionGroup& group : option_groups()) {
    for (const Flag& option : group.options) {
      if (without_dashes(option.name) == name) return &option;
    }
  }
  return nullptr;
}

Error unknown(std::string_view word) {
  if (!word.starts_with('-')) {
    return Error(
        "unexpected argument \"{}\"\n  quote a value that has spaces; records come from standard "
        "input",
        word);
  }
  std::vector<std::string> names;
  for (const OptionGroup& group : option_groups()) {
    for (const Flag& option : group.options) names.emplace_back(option.name);
  }
  return Error("unknown option {}\n  {}setsuna -help lists the options", word,
               did_you_mean(word, names));
}

}  // namespace

Request parse_arguments(const std::vector<std::string_view>& arguments) {
  Request request;
  std::set<const Flag*> given;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string_view word = *next++;
    const std::string_view name =
        word.substr(0, word.starts_with('-') ? word.find('=') : word.size());
    const Flag* option = find_option(name);
    if (option == nullptr) throw unknown(name);
    if (!given.insert(option).second && option->use == Flag::Use::once)
      throw Error("{} is given twice", name);

    const bool is_switch = option->value.empty();
    std::string_view value = "true";
    if (name.size() < word.size()) {
      value = word.substr(name.size() + 1);
    } else if (next != arguments.end() &&
               (is_switch ? !next->starts_with('-') : find_option(*next) == nullptr)) {
      value = *next++;
    } else if (!is_switch) {
      throw Error("{0} needs a value: {0} {1}", name, option->value);
    }
    at_place(name, [&] { option->set(request, value); });
  }
  return request;
}

}  // namespace setsuna
