#include "table_columns.hpp"

#include <absl/strings/ascii.h>

#include <array>
#include <cmath>
#include <span>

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
  const std::string_view number = rest.taken_since(word);
  if (rest.at_end() || rest.rest() == "%") return Figure{number, 0};

  const size_t power = std::string_view("bkmgtpe").find(absl::ascii_tolower(rest.take(1)[0]));
  rest.skip("i");
  rest.skip("B");
  if (power == std::string_view::npos || !rest.at_end()) return std::nullopt;
  return Figure{number, std::pow(kibi, power)};
}

using Tool = TableColumns::Tool;
using Shape = TableColumns::Shape;

/// The marks of df hold in any language: `Use%`, `Capacité` after `1024-blocs`.
Tool tool_of(std::string_view header, bool clocked) {
  const std::vector<std::string> words = split(header, " \t");
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  if (has("avg-cpu:") ||
      ((has("Device") || has("Device:")) && (has("tps") || has("r/s") || has("w/s"))))
    return Tool::iostat;
  if (words.size() > 2 && words[0] == "r" && words[1] == "b") return Tool::vmstat;
  const auto is_of_df = [](const std::string& word) {
    return is_one_of(word, {"Filesystem", "Mounted"}) || word.starts_with("1024-") ||
           (word.size() > 1 && word.ends_with('%'));
  };
  if (std::ranges::any_of(words, is_of_df)) return Tool::df;
  return !clocked && is_in_capitals(header) ? Tool::ps : Tool::other;
}

/// df has names of several words: `Mounted on`, `Sys. de fichiers`.
std::vector<std::string> split_header(std::string_view header, bool like_df) {
  std::vector<std::string> words;
  for (TextCursor rest(trim(header)); !rest.at_end();) {
    const std::string_view word = rest.word();
    const bool continues = like_df && !words.empty() && absl::ascii_isupper(words.back()[0]) &&
                           !words.back().ends_with('%') &&
                           std::ranges::all_of(word, absl::ascii_islower) &&
                           !is_blank(*(word.begin() - 2));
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

/// The bytes in the unit of a column whose name does not give one.
double usual_unit(const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    if (word == "VIRT" || word == "RES") return kibi;
    const auto block = read_figure(TextCursor(word).until("-"));
    if (block && block->scale > 0) return first_number(block->number).real() * block->scale;
  }
  return 1;
}

double unit_of(std::string_view name, double usual) {
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  if (name.starts_with("mb") || has("mb_")) return kibi * kibi;
  return name.starts_with("kb") || has("kb_") || name.ends_with("req_sz") ? kibi : usual;
}

bool is_command(std::string_view name) {
  return is_one_of(name, {"command", "cmd", "args", "comm", "befehl"});
}

Shape shape_of(std::string_view name, size_t column, Tool tool) {
  if (tool == Tool::ps && is_one_of(name, {"start", "started"})) return Shape::date;
  const bool names_a_disk =
      tool == Tool::df && (column == 0 || is_one_of(name, {"mounted_on", "filesystem"}));
  return names_a_disk || is_command(name) ? Shape::text : Shape::word;
}

/// `09:38`, `Jan 02` or `Sat Jan  2 09:38:30 2027`.
size_t count_date_words(TextCursor row) {
  size_t names = 0;
  while (names < 2 && row.word().find_first_of("0123456789-") == std::string_view::npos) ++names;
  return std::array<size_t, 3>{1, 2, 5}[names];
}

/// `vmstat -d` has no heading for the disk, and tells reads from writes on the line above.
void name_disk_counters(std::vector<std::string>& words) {
  if (words.size() < 8 || words[1] != "merged" || words[5] != "merged") return;
  for (size_t i = 0; i < 8; ++i) words[i].insert(0, i < 4 ? "read_" : "write_");
  words.insert(words.begin(), "disk");
}

}  // namespace

bool is_figure(std::string_view word) { return read_figure(word).has_value(); }

bool is_in_capitals(std::string_view text) {
  return std::ranges::any_of(text, absl::ascii_isupper) &&
         std::ranges::none_of(text, absl::ascii_islower);
}

TableColumns::TableColumns(std::string_view header, bool is_clocked)
    : clocked(is_clocked), tool(tool_of(header, clocked)) {
  std::vector<std::string> words = split_header(header, tool == Tool::df);
  name_disk_counters(words);
  // These two are labels of the line, and have nothing under them.
  if (words.size() > 1 && is_one_of(words[0], {"avg-cpu:", "#"})) words.erase(words.begin());
  // With -t, vmstat heads its time with the name of the zone.
  const bool ends_in_time =
      (tool == Tool::vmstat || words[0] == "disk") && !absl::ascii_islower(words.back()[0]);
  if (ends_in_time) words.back() = "time";
  if (clocked && column_name(words[0]) != "time") words.insert(words.begin(), "time");

  Columns plain(words.size());
  std::ranges::transform(words, plain.begin(), column_name);
  Columns columns = plain;
  const double usual = usual_unit(words);
  for (size_t i = 0; i < columns.size(); ++i) {
    if (words[i].find('%') != std::string::npos && std::ranges::count(plain, plain[i]) > 1)
      columns[i].insert(0, "pct_");
    units.push_back(unit_of(columns[i], usual));
    shapes.push_back(shape_of(columns[i], i, tool));
  }
  if (ends_in_time || words.back().find(' ') != std::string::npos) shapes.back() = Shape::text;
  names = std::make_shared<Columns>(made_unique(std::move(columns)));
}

std::string_view TableColumns::take_words(TextCursor& row, size_t column) const {
  const size_t count =
      shapes[column] == Shape::date ? count_date_words(row) : count_text_words(row, column);
  const std::string_view start = row.rest();
  for (size_t i = 0; i < count; ++i) row.word();
  return trim(row.taken_since(start));
}

/// A text takes the words that the columns after it leave. If they may hold a text too, it ends
/// where the numbers start, or else at a gap or at the 15 letters of a program's name.
size_t TableColumns::count_text_words(TextCursor row, size_t column) const {
  constexpr ptrdiff_t longest_program = 15;
  const size_t after = shapes.size() - column - 1;
  std::vector<std::string_view> words;
  while (!row.at_end()) words.push_back(row.word());
  const size_t most = words.size() > after ? words.size() - after : 1;
  if (std::ranges::all_of(std::span(shapes).last(after), [](Shape s) { return s == Shape::word; }))
    return most;

  const size_t type = is_one_of((*names)[column + 1], {"type", "typ"}) ? 1 : 0;
  const auto ends_before = [&](size_t next) {
    if (tool == Tool::df) return words[next + type] == "-" || is_figure(words[next + type]);
    return words[next].begin() - words[next - 1].end() > 1 ||
           (tool == Tool::ps && (*names)[column] == "command" &&
            words[next].end() - words[0].begin() > longest_program);
  };
  size_t count = 1;
  while (count < most && !ends_before(count)) ++count;
  return count;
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
