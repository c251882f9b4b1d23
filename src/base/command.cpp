#include "setsuna/base/command.hpp"

#include <absl/strings/ascii.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <utility>

#include "setsuna/base/error.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

/// 0, or the errno that starting the file would give.
int why_not_runnable(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) return EISDIR;
  return access(path.c_str(), X_OK) == 0 ? 0 : errno;
}

std::string search_path(const std::string& name) {
  const char* folders = std::getenv("PATH");
  for (const std::string& folder : split(folders != nullptr ? folders : "/usr/bin:/bin", ":")) {
    std::string path = std::filesystem::path(folder) / name;
    if (why_not_runnable(path) == 0) return path;
  }
  if (access(name.c_str(), F_OK) == 0) {
    throw Error("{0} is not on PATH\n  for the file in this folder, write ./{0}", name);
  }
  throw Error("{} was not found on PATH", name);
}

void check_interpreter(const std::string& path) {
  std::array<char, 256> start{};
  std::ifstream(path).getline(start.data(), start.size());
  const std::string_view line = start.data();
  if (!line.starts_with("#!")) return;
  if (line.ends_with('\r')) {
    throw Error("cannot run {}: its #! line has a Windows line end\n  save it with LF line ends",
                path);
  }
  const std::vector<std::string> words = split(line.substr(2), " \t");
  if (words.empty()) return;
  if (const int code = why_not_runnable(words[0]); code != 0) {
    throw system_failure(fmt::format("cannot run {}: its interpreter {}", path, words[0]), code);
  }
}

}  // namespace

std::vector<std::string> split_words(std::string_view line) {
  std::vector<std::string> words;
  char open_quote = 0;
  bool in_word = false;
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (open_quote == 0 && absl::ascii_isspace(c)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const bool escapes = c == '\\' && i + 1 < line.size() && open_quote != '\'' &&
                         (open_quote == 0 || line[i + 1] == '"' || line[i + 1] == '\\');
    if (escapes) {
      words.back() += line[++i];
    } else if (c == open_quote) {
      open_quote = 0;
    } else if (open_quote == 0 && (c == '"' || c == '\'')) {
      open_quote = c;
    } else {
      words.back() += c;
    }
  }
  if (open_quote != 0) throw Error("the quote {} is never closed", open_quote);
  return words;
}

Command find_command(std::string_view line) {
  std::vector<std::string> words = split_words(line);
  if (words.empty()) throw Error("the command is empty");
  std::string path = words[0].find('/') == std::string::npos ? search_path(words[0]) : words[0];
  const int code = why_not_runnable(path);
  if (code == EACCES)
    throw Error("cannot run {0}: permission denied\n  make it executable: chmod +x {0}", path);
  if (code != 0) throw system_failure("cannot run " + path, code);
  check_interpreter(path);
  return {std::move(path), std::move(words)};
}

Command find_plain_command(const std::string& line) {
  for (const std::string& word : split(line, " \t")) {
    if (is_one_of(word, {"|", "||", "&&", ">", "<", "2>&1"}) &&
        line.find_first_of("'\"") > line.find(word))
      throw Error("it is run without a shell, so {} has no meaning\n  write: sh -c '…'", word);
  }
  return find_command(line);
}

}  // namespace setsuna
