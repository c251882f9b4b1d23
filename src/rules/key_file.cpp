#include <cerrno>
#include <fstream>

#include "alert_key.hpp"
#include "setsuna/base/byte_order_mark.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

/// Several values have tabs, commas or semicolons between them, or else spaces.
std::vector<std::string> values_in(std::string_view line, size_t wanted) {
  constexpr std::string_view separators = "\t,;";
  const size_t last = line.find_last_not_of(separators);
  line = line.substr(0, last == std::string_view::npos ? 0 : last + 1);
  const size_t first_separator = line.find_first_of(separators);
  const std::string_view separator =
      first_separator == std::string_view::npos ? " " : line.substr(first_separator, 1);
  std::vector<std::string> values = split(line, wanted > 1 ? separator : "\n");
  for (std::string& value : values) value = std::string(unquote(value));
  return values;
}

}  // namespace

std::vector<std::string> read_keys(const std::string& path, const Columns& names) {
  std::ifstream file(path);
  std::vector<std::string> keys;
  int64_t number = 0;
  for (std::string line; std::getline(file, line);) {
    if (++number == 1) line.erase(0, byte_order_mark_in(line));
    const std::string_view text =
        trim(std::string_view(line).substr(0, std::min(line.find(" #"), line.find("\t#"))));
    if (text.find_first_of(std::string_view("\0\r", 2)) != std::string_view::npos)
      throw Error("{}, line {}: save the file as UTF-8, with LF or CRLF line ends", path, number);
    const std::vector<std::string> values = values_in(text, names.size());
    const bool is_header = keys.empty() && std::ranges::equal(values, names, same_name);
    if (values.empty() || text.starts_with('#') || is_header) continue;
    if (values.size() != names.size()) {
      throw Error("{}, line {}: it has {}, but --per names {}", path, number,
                  count_of(std::ssize(values), "value"), count_of(std::ssize(names), "column"));
    }
    std::string& key = keys.emplace_back();
    for (const std::string& value : values) AlertKey::append(key, {value});
  }
  if (!file.eof()) throw system_failure("cannot read " + path, errno);
  if (keys.empty()) report(fmt::format("warning: --expect: {} lists no key", path));
  return keys;
}

}  // namespace setsuna
