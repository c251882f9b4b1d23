#include <absl/strings/str_replace.h>

#include <algorithm>

#include "setsuna/base/error.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/formats/settings.hpp"

namespace setsuna {

NamedColumns parse_columns(std::string_view text) {
  constexpr std::string_view rest_mark = "...";
  NamedColumns columns;
  for (std::string name : split(upper_case(text), " \t\r\n,")) {
    if (columns.last_takes_rest) throw Error("only the last name may end in {}", rest_mark);
    columns.last_takes_rest = name.ends_with(rest_mark);
    if (columns.last_takes_rest) name.resize(name.size() - rest_mark.size());
    if (name.empty()) throw Error("{0} must end a name, as in MESSAGE{0}", rest_mark);
    if (name == row_id_name || name == time_name) {
      throw Error("every stream has a column {} of its own; choose another name", name);
    }
    if (std::ranges::count(columns.names, name) > 0) throw Error("{} is named twice", name);
    if (columns.names.size() == max_columns) throw Error("the limit is {} columns", max_columns);
    columns.names.push_back(std::move(name));
  }
  if (columns.names.empty()) throw Error("no names were given");
  return columns;
}

std::string parse_separator(std::string_view text) {
  if (text.empty()) throw Error("the separator is empty");
  if (text.find('\n') != std::string_view::npos)
    throw Error("a line end cannot be the separator; see -dst 2");
  return absl::StrReplaceAll(std::string(text), {{"\\t", "\t"}});
}

}  // namespace setsuna
