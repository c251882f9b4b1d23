#include "syntax.hpp"

#include <absl/strings/str_replace.h>

#include <filesystem>

#include "setsuna/base/byte_order_mark.hpp"
#include "setsuna/base/files.hpp"
#include "setsuna/base/limits.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"
#include "values.hpp"

namespace setsuna {
namespace {

namespace fs = std::filesystem;

/// Empty for what has no name, such as a pipe.
std::string identity_of(const std::string& path) {
  std::error_code ignored;
  return fs::weakly_canonical(path, ignored);
}

/// Reads one file into the section that is open where it is included.
class FileReader {
 public:
  FileReader(std::string path, Section& root, std::vector<std::string> includers,
             Mistakes& mistakes)
      : path_(std::move(path)),
        folder_(fs::absolute(path_).parent_path()),
        text_(absl::StrReplaceAll(read_file(path_), {{"\r\n", "\n"}, {"\r", "\n"}})),
        rest_(text_),
        open_{&root},
        includers_(std::move(includers)),
        mistakes_(mistakes) {
    if (text_.find('\0') != std::string::npos) throw Error("{} is not text in UTF-8", path_);
    rest_.remove_prefix(byte_order_mark_in(rest_));
    includers_.push_back(identity_of(path_));
  }

  void read() {
    for (int64_t line = 1; !rest_.empty() && !mistakes_.is_full();) {
      const std::string_view start = rest_;
      place_ = fmt::format("{}:{}", path_, line);
      mistakes_.attempt(place_, [&] { read_statement(); });
      rest_.remove_prefix(std::min(rest_.size(), std::min(rest_.find('\n'), rest_.size()) + 1));
      line += std::count(start.data(), rest_.data(), '\n');
    }
    while (open_.size() > 1) leave_unclosed();
  }

 private:
  /// Leaves the rest on its last line.
  void read_statement() {
    const std::string_view line = trim(rest_.substr(0, rest_.find('\n')));
    if (line.empty() || line.starts_with('#')) return;
    if (line.starts_with('<')) return read_tag(line);

    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    rest_.remove_prefix(static_cast<size_t>(word.end() - rest_.data()));
    Entry entry{key_for(word), take_value(rest_), place_, folder_};
    if (entry.key == "include") return include(entry);
    open_.back()->entries.push_back(std::move(entry));
  }

  void read_tag(std::string_view line) {
    line = without_comment(line);
    const bool closes = line.starts_with("</");
    const bool is_whole = line.ends_with('>');
    line = trim(line.substr(closes ? 2 : 1, line.size() - (closes ? 2 : 1) - (is_whole ? 1 : 0)));
    const size_t end = std::min(line.find_first_of(" \t"), line.size());
    const std::string name = lower_ascii(line.substr(0, end));
    if (!is_whole) mistakes_.add(place_, "a tag stands alone on its line, and ends with >");
    if (closes) return close(name);
    check_nesting(open_.size());
    Section& section = open_.back()->sections.emplace_back(Section{name, "", place_});
    open_.push_back(&section);
    section.argument = expand_variables(trim(line.substr(end)));
  }

  void close(const std::string& name) {
    if (open_.size() == 1) throw Error("</{}> has nothing to close", name);
    const bool closes_outer =
        std::ranges::count(open_.begin() + 1, open_.end(), name, &Section::name) > 0;
    while (closes_outer && open_.back()->name != name) leave_unclosed();
    const Section& closed = *open_.back();
    open_.pop_back();
    if (closed.name != name)
      throw Error("</{}> does not close the <{}> at {}", name, closed.name, closed.place);
  }

  void leave_unclosed() {
    mistakes_.add(open_.back()->place, fmt::format("<{0}> has no </{0}>", open_.back()->name));
    open_.pop_back();
  }

  void include(Entry entry) {
    entry.folder = fs::path(path_).parent_path();
    const std::string pattern = value_for(entry, "FILE");
    const bool is_pattern = entry.value->find_first_of("*?[{") != std::string::npos;
    for (const std::string& path : is_pattern ? find_files(pattern) : std::vector{pattern}) {
      if (std::ranges::count(includers_, identity_of(path)) == 0) {
        FileReader(path, *open_.back(), includers_, mistakes_).read();
      } else if (!is_pattern) {
        throw Error("{} includes itself", path);
      }
    }
  }

  std::string path_;
  std::string folder_;
  std::string text_;
  std::string_view rest_;
  /// Of the statement that is being read.
  std::string place_;
  /// Outermost first.
  std::vector<Section*> open_;
  /// This file, and those that are being read around it.
  std::vector<std::string> includers_;
  Mistakes& mistakes_;
};

}  // namespace

Section read_sections(const std::string& path, Mistakes& mistakes) {
  Section root{.place = path};
  FileReader(path, root, {}, mistakes).read();
  return root;
}

}  // namespace setsuna
