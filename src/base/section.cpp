#include "setsuna/base/section.hpp"

#include <absl/strings/str_replace.h>

#include <charconv>
#include <filesystem>

#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

std::pair<std::string_view, int64_t> file_and_line(std::string_view message) {
  const size_t colon = std::min(message.find(':'), message.size() - 1);
  int64_t line = 0;
  std::from_chars(message.data() + colon + 1, message.data() + message.size(), line);
  return {line > 0 ? message.substr(0, colon) : "", line};
}

}  // namespace

std::optional<Entry> Section::take(std::string_view key, Mistakes& mistakes) {
  std::optional<Entry> first;
  std::erase_if(entries, [&](const Entry& entry) {
    if (entry.key != key) return false;
    if (first) mistakes.add(entry.place, fmt::format("{} is given twice", key));
    if (!first) first = entry;
    return true;
  });
  return first;
}

std::string Section::fingerprint() const {
  std::vector<std::string> lines;
  for (const Entry& entry : entries)
    lines.push_back(entry.key + quote(entry.value.value_or(""), '"') + quote(entry.folder, '"'));
  // The order of different keys means nothing.
  std::ranges::stable_sort(lines, {},
                           [](const std::string& line) { return line.substr(0, line.find('"')); });
  return name + quote(argument, '"') + join(lines, " ");
}

void Mistakes::add(std::string_view place, std::string_view message) {
  if (!is_full())
    messages_.push_back(fmt::format("{}{}{}", place, place.empty() ? "" : ": ", message));
  ++count_;
}

void Mistakes::throw_if_any() const {
  if (messages_.empty()) return;
  std::vector<std::string> sorted = messages_;
  std::ranges::stable_sort(sorted, {}, file_and_line);
  if (is_full()) sorted.emplace_back("there may be more mistakes than these");
  throw Error("{}", join(sorted, "\nsetsuna: "));
}

std::string key_for(std::string_view option_name) {
  return absl::StrReplaceAll(lower_ascii(option_name.substr(std::min(
                                 option_name.find_first_not_of("-@"), option_name.size()))),
                             {{"-", "_"}});
}

std::string value_for(const Entry& entry, std::string_view kind) {
  if (kind.empty()) return entry.value.value_or("true");
  if (!entry.value) throw Error("{0} needs a value: {0} {1}", entry.key, kind);
  const std::string& value = *entry.value;
  if (kind == "FILES" && !value.starts_with('/')) {
    const std::string folder =
        absl::StrReplaceAll(entry.folder, {{"[", "\\["}, {"*", "\\*"}, {"?", "\\?"}, {"{", "\\{"}});
    return (std::filesystem::path(folder) / value).lexically_normal();
  }
  if (kind == "PATHS")
    return (std::filesystem::path(absl::StrReplaceAll(entry.folder, {{"%", "%%"}})) / value)
        .lexically_normal();
  if (kind == "FILE") return (std::filesystem::path(entry.folder) / value).lexically_normal();
  const std::string_view program =
      unquote(std::string_view(value).substr(0, value.find_first_of(" \t")));
  const bool is_relative = program.find('/') != std::string_view::npos &&
                           program[program.find_first_not_of("\"'")] != '/';
  if (kind != "COMMAND" || !is_relative || entry.folder.empty()) return value;
  return fmt::format("'{}/'{}", absl::StrReplaceAll(entry.folder, {{"'", R"('\'')"}}), value);
}

Error unknown_key(const Section& section, const Entry& entry,
                  const std::vector<std::string>& known) {
  // What follows may be a secret.
  if (const size_t sign = entry.key.find('='); sign != std::string::npos)
    return Error("write a space after {}, not =", excerpt(entry.key.substr(0, sign)));
  return Error("{} has no key {}\n  {}{}",
               section.name.empty() ? "the top level" : "this <" + section.name + ">",
               excerpt(entry.key), did_you_mean(entry.key, known),
               known.empty() ? "It takes none" : "Its keys are: " + join(known, " "));
}

}  // namespace setsuna
