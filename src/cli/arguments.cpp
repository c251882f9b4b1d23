#include "arguments.hpp"

#include <algorithm>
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
        word.find("://") == std::string_view::npos ? word : "a URL, which may be a secret");
  }
  std::vector<std::string> names;
  for (const OptionGroup& group : option_groups()) {
    for (const Flag& option : group.options) names.emplace_back(option.name);
  }
  return Error("unknown option {}\n  {}setsuna -help lists the options", word,
               did_you_mean(word, names));
}

void check_use(const Flag& option, std::string_view word, std::string_view command) {
  for (const OptionGroup& group : option_groups()) {
    if (std::ranges::count(group.options, option.name, &Flag::name) == 0) continue;
    if (command.empty() && !group.for_runs)
      throw Error("{} is for setsuna sql and setsuna status", word);
    if (!command.empty() && !group.for_looks)
      throw Error("setsuna {} has no option {}", command, word);
  }
}

/// What no one option shows.
void check_whole(const Request& request) {
  if (request.task == Request::Task::sql && request.statement.empty()) {
    throw Error("setsuna sql needs a query, as in: setsuna sql \"select * from pipe\"");
  }
  if (request.task == Request::Task::status && request.output == OutputForm::csv) {
    throw Error("--output: the status is three tables, so it comes as table or json");
  }
  const FormatSettings& records = request.input.records;
  if (request.input.serves() && request.replays())
    throw Error("--time replays standard input, and cannot go with a server");
  if (request.input.rpc && !request.input.http && (records.name || records.regex)) {
    throw Error("-server takes fields, not text, so a format has no meaning for it");
  }
  if (request.input.token && !request.input.http)
    throw Error("--token guards only -httpserver, which is not given");
}

}  // namespace

Request parse_arguments(const std::vector<std::string_view>& arguments) {
  Request request;
  auto next = arguments.begin();
  const std::string_view command =
      next != arguments.end() && (*next == "sql" || *next == "status") ? *next++ : "";
  if (!command.empty())
    request.task = command == "sql" ? Request::Task::sql : Request::Task::status;

  std::set<const Flag*> given;
  while (next != arguments.end()) {
    const std::string_view word = *next++;
    if (command == "sql" && request.statement.empty() &&
        (!word.starts_with('-') || word.starts_with("-- "))) {
      request.statement = word;
      continue;
    }
    const std::string_view name =
        word.substr(0, word.starts_with('-') ? word.find('=') : word.size());
    const Flag* option = find_option(name);
    if (option == nullptr) throw unknown(name);
    check_use(*option, name, command);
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
  check_whole(request);
  return request;
}

}  // namespace setsuna
