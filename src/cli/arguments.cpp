#include "arguments.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/config/config.hpp"

namespace setsuna {
namespace {

using Flag = Option<Request>;
using Task = Request::Task;
using Command = std::pair<std::string_view, Task>;

constexpr std::array commands{Command{"run", Task::run}, Command{"check", Task::check},
                              Command{"sql", Task::sql}, Command{"status", Task::status}};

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

bool needs_no_value(const Flag& option) {
  return option.value.empty() || option.value.starts_with('[');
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
  if (is_one_of(command, {"run", "check"})) {
    if (has_name(top_level_keys(), key_for(option.name)) ||
        is_one_of(option.name, {"-help", "--version", "--explain"}))
      return;
    throw Error("setsuna {} has no option {}\n  it belongs in the file", command, word);
  }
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
  if ((request.task == Task::run || request.task == Task::check) && request.file.empty())
    throw Error("it needs a configuration file, as in: setsuna run setsuna.conf");
  if (request.enrich.size() == 1 && request.enrich[0].key != "path")
    throw Error("--enrich-key needs --enrich FILE");
  if (request.task == Task::sql && request.statement.empty()) {
    throw Error("setsuna sql needs a query, as in: setsuna sql \"select * from pipe\"");
  }
  if (request.task == Task::status && request.output == OutputForm::csv) {
    throw Error("--output: the status is several tables, so it comes as table or json");
  }
  const FormatSettings& records = request.input.records;
  if (request.serves() && request.replays())
    throw Error("--time replays standard input, and cannot go with a server");
  if (request.rpc && !request.http && (records.name || records.regex)) {
    throw Error("-server takes fields, not text, so a format has no meaning for it");
  }
  if (request.input.token && !request.http && !request.process.admin)
    throw Error("--token guards only -httpserver and --admin, and neither is given");
}

void check_beside_rollup(const Request& request, const std::set<const Flag*>& given) {
  if (request.rollups.empty()) return;
  for (const OptionGroup& group : option_groups()) {
    for (const Flag& option : group.options) {
      if (given.contains(&option) &&
          (group.is_of_rule || is_one_of(option.name, {"-atime", "--reorder"})))
        throw Error(
            "--rollup keeps no records and has no rule, so {} has no meaning\n  pipe its rows into "
            "a second setsuna --format json",
            option.name);
    }
  }
}

}  // namespace

Request parse_arguments(const std::vector<std::string_view>& arguments) {
  Request request;
  auto next = arguments.begin();
  const auto* const known = next == arguments.end()
                                ? commands.end()
                                : std::ranges::find(commands, *next, &Command::first);
  const std::string_view command = known != commands.end() ? *next++ : "";
  if (!command.empty()) request.task = known->second;
  const bool takes_file = request.task == Task::run || request.task == Task::check;

  std::set<const Flag*> given;
  while (next != arguments.end()) {
    const std::string_view word = *next++;
    if (command == "sql" && request.statement.empty() &&
        (!word.starts_with('-') || word.starts_with("-- "))) {
      request.statement = word;
      continue;
    }
    if (takes_file && request.file.empty() && !word.starts_with('-')) {
      request.file = word;
      continue;
    }
    const std::string_view name =
        word.substr(0, word.starts_with('-') ? word.find('=') : word.size());
    const Flag* option = find_option(name);
    if (option == nullptr) throw unknown(name);
    check_use(*option, name, command);
    if (!given.insert(option).second && option->use == Flag::Use::once)
      throw Error("{} is given twice", name);

    const bool is_switch = needs_no_value(*option);
    std::string_view value = "true";
    if (name.size() < word.size()) {
      value = word.substr(name.size() + 1);
    } else if (next != arguments.end() &&
               (is_switch ? !next->starts_with('-') && !(takes_file && request.file.empty())
                          : find_option(*next) == nullptr)) {
      value = *next++;
    } else if (!is_switch) {
      throw Error("{0} needs a value: {0} {1}", name, option->value);
    }
    at_place(name, [&] { option->set(request, value); });
    if (takes_file && has_name(top_level_keys(), key_for(option->name)))
      request.overrides.push_back({key_for(option->name), std::string(value), std::string(name),
                                   std::filesystem::current_path()});
  }
  check_whole(request);
  check_beside_rollup(request, given);
  return request;
}

}  // namespace setsuna
