#include "table_columns.hpp"

#include <absl/strings/ascii.h>

#include <cmath>

#include "setsuna/base/names.hpp"
#include "text_cursor.hpp"

namespace setsuna {
namespace {

constexpr double kibi = 1024;

struct Figure {
  /// With a point or a comma.
  std::string_view number;
  /// Of a size: the bytes in its unit. Otherwise 0.
  double scale;
};

std::optional<Figure> read_figure(std::string_view word) {
  TextCursor rest(word);
  rest.skip("-");
  const std::string_view whole = rest.digits();
  if (whole.empty() || (whole.size() > 1 && whole[0] == '0')) return std::nullopt;
  if ((rest.skip(".") || rest.skip(",")) && rest.digits().empty()) return std::nullopt;
  const std::string_view number = word.substr(0, word.size() - rest.rest().size());
  if (rest.at_end() || rest.rest() == "%") return Figure{number, 0};

  const size_t power = std::string_view("bkmgtpe").find(absl::ascii_tolower(rest.take(1)[0]));
  rest.skip("i");
  rest.skip("B");
  if (power == std::string_view::npos || !rest.at_end()) return std::nullopt;
  return Figure{number, std::pow(kibi, power)};
}

/// df has names of several words, in any language: `Mounted on`, `Sys. de fichiers`.
std::vector<std::string> split_header(std::string_view header) {
  const bool like_df = header.find("% ") != std::string_view::npos;
  std::vector<std::string> words;
  for (TextCursor rest(trim(header)); !rest.at_end();) {
    const std::string_view word = rest.word();
    const bool continues = like_df && !words.empty() && absl::ascii_isupper(words.back()[0]) &&
                           !words.back().ends_with('%') &&
                           std::ranges::all_of(word, absl::ascii_islower) &&
                           !is_blank(word.data()[-2]);
    if (continues) {
      words.back().append(" ").append(word);
    } else {
      words.emplace_back(word);
    }
  }
  return words;
}

std::string column_name(std::string_view word) {
  std::string name;
  for (const char c : lower_ascii(word)) {
    if (absl::ascii_isalnum(c) || !absl::ascii_isascii(c)) {
      name += c;
    } else if (c != '%' && !name.empty() && !name.ends_with('_')) {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name.empty() || is_digit(name[0]) ? "_" + name : name;
}

double unit_of(std::string_view name, bool of_top) {
  if (name.starts_with("mb") || name.find("mb_") != std::string_view::npos) return kibi * kibi;
  return of_top || name.starts_with("kb") || name.find("kb_") != std::string_view::npos ||
                 name.ends_with("req_sz")
             ? kibi
             : 1;
}

}  // namespace

bool is_figure(std::string_view word) { return read_figure(word).has_value(); }

TableColumns::TableColumns(std::string_view header, bool is_clocked) : clocked(is_clocked) {
  std::vector<std::string> words = split_header(header);
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  if (has("avg-cpu:") ||
      ((has("Device") || has("Device:")) && (has("tps") || has("r/s") || has("w/s"))))
    tool = Tool::iostat;
  if (words.size() > 2 && words[0] == "r" && words[1] == "b") tool = Tool::vmstat;
  // These two are labels of the line, and have nothing under them.
  if (words.size() > 1 && is_one_of(words[0], {"avg-cpu:", "#"})) words.erase(words.begin());
  // With -t, vmstat heads its time with the name of the zone.
  const bool ends_in_time = tool == Tool::vmstat && !absl::ascii_islower(words.back()[0]);
  if (ends_in_time) words.back() = "time";
  if (clocked && column_name(words[0]) != "time") words.insert(words.begin(), "time");

  Columns plain(words.size());
  std::ranges::transform(words, plain.begin(), column_name);
  Columns columns = plain;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (words[i].find('%') != std::string::npos && std::ranges::count(plain, plain[i]) > 1)
      columns[i].insert(0, "pct_");
    units.push_back(unit_of(columns[i], has("VIRT") || has("RES")));
  }
  ends_in_text = ends_in_time || words.back().find(' ') != std::string::npos ||
                 is_one_of(columns.back(), {"command", "cmd", "args", "comm", "befehl"});
  names = std::make_shared<Columns>(made_unique(std::move(columns)));
}

Field TableColumns::read(std::string_view word, size_t column, std::string& scratch) const {
  const auto figure = read_figure(word);
  if (!figure) return {word};
  std::string_view number = figure->number;
  if (const size_t comma = number.find(','); comma != std::string_view::npos)
    number = scratch.assign(number).replace(comma, 1, ".");
  if (figure->scale == 0) return {number, FieldType::number};
  const double size = first_number(number).real() * figure->scale / units[column];
  if (!std::isfinite(size)) return {word};
  return {
      scratch = units[column] == 1 ? fmt::format("{:.0f}", std::floor(size)) : to_text(Value(size)),
      FieldType::number};
}

}  // namespace setsuna
